# Temporal's dynamic configuration. Without these two, each step of a workflow waits about 100 ms for the server.
history.transferProcessorMaxPollRPS:
  - value: 1000
system.enableActivityEagerExecution:
  - value: true
