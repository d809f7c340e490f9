import { type McpDiagnosis, type ToolAnswer, type ToolCall, unavailable } from '../../domain/tools/live-tools.js';
import { ask } from './ask.js';
import { Deadline, type Limits } from './deadline.js';
import { diagnose } from './diagnose.js';
import { asFailure } from './failure.js';
import { Supervisor, type SupervisorOptions } from './supervisor.js';
import { type Link, pathwayBrowserLink } from './token.js';

export type McpHostOptions = SupervisorOptions;

/** A worker's one client of reactome-mcp, shared by all its calls. No method throws: failures are outcomes. */
export class McpHost {
  readonly #supervisor: Supervisor;

  constructor(private readonly options: McpHostOptions) {
    this.#supervisor = new Supervisor(options);
  }

  /** Starts connecting, so that the first call does not pay for the server's start. */
  warmUp(): void {
    try {
      this.#supervisor.connectNow();
    } catch (error) {
      const { code, message } = asFailure(error);
      this.options.log?.('Live tools are unavailable', { cause: code, reason: message });
    }
  }

  /** `link` holds the analysis token, a capability: it is for the user alone, and must stay out of history and logs. */
  async call(call: ToolCall, limits: Limits): Promise<ToolAnswer & { link?: Link }> {
    try {
      const { token, ...answer } = await Deadline.run(limits, (deadline) => ask(this.#supervisor, call, deadline));
      return token ? { ...answer, link: pathwayBrowserLink(token, this.options.env) } : answer;
    } catch (error) {
      const { code, message } = asFailure(error);
      this.options.log?.('Live tool call failed', { tool: call.name, cause: code, reason: message });
      return unavailable(code, message);
    }
  }

  diagnose(limits: Limits): Promise<McpDiagnosis> {
    return Deadline.run(limits, (deadline) => diagnose(this.#supervisor, deadline));
  }

  /** Resolves once no child is left. Pending and later calls answer `unavailable`. */
  close(): Promise<void> {
    return this.#supervisor.close();
  }
}
