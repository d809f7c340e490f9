import { once } from 'node:events';
import { createServer } from 'node:http';
import { Runtime } from '@temporalio/worker';
import { z } from 'zod';
import { ownService } from '../activities/own-service.js';
import { codeOf, InvalidInputError } from '../domain/errors.js';
import { gateId } from '../domain/temporal-names.js';
import { usedBytes } from '../store/capacity.js';
import type { RunningWorker } from './worker.js';

const usage = z.record(z.string(), z.object({ inUse: z.number(), waiting: z.number() }));
const ANSWER_MS = 3000;
const STORE_MEASURED_EVERY = 12;

/** Calls `measure` now and after each `ms`. A failed measurement leaves its gauge as it was. */
function every(ms: number, measure: () => Promise<void>): () => void {
  const tick = (): void => void measure().catch(() => {});
  const timer = setInterval(tick, ms);
  tick();
  return () => clearInterval(timer);
}

function updateGauges({ dependencies }: RunningWorker): () => void {
  const { temporal, archive, settings } = dependencies;
  const { metricMeter } = Runtime.instance();
  const stops = [
    every(settings.REACTOME_FLOW_AUDIT_INTERVAL, async () => {
      const gate = temporal.workflow.getHandle(gateId(await ownService(dependencies)));
      const places = usage.parse(await temporal.withDeadline(Date.now() + ANSWER_MS, () => gate.query('usage')));
      for (const [kind, { inUse, waiting }] of Object.entries(places)) {
        metricMeter.createGauge('flow_places_in_use').set(inUse, { kind });
        metricMeter.createGauge('flow_places_waiting').set(waiting, { kind });
      }
    }),
    every(settings.REACTOME_FLOW_AUDIT_INTERVAL * STORE_MEASURED_EVERY, async () => {
      metricMeter.createGauge('flow_store_bytes').set(await usedBytes(archive.store));
    }),
  ];
  return () => stops.forEach((stop) => stop());
}

async function readiness(worker: RunningWorker): Promise<Record<string, boolean>> {
  const { temporal, archive } = worker.dependencies;
  const holds = (check: Promise<unknown>): Promise<boolean> =>
    check.then(
      () => true,
      () => false,
    );
  const [reached, store] = await Promise.all([
    holds(temporal.withDeadline(Date.now() + ANSWER_MS, () => temporal.workflowService.getSystemInfo({}))),
    holds(archive.run('readiness').start.read()),
  ]);
  return { polling: worker.isPolling(), temporal: reached, store };
}

async function serveHealth(worker: RunningWorker, port: number): Promise<() => void> {
  const server = createServer((request, response) => {
    const reply = (status: number, body: object): void =>
      void response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (request.url === '/health') reply(200, { ok: true });
    else if (request.url !== '/ready') reply(404, { ok: false });
    else {
      void readiness(worker).then((checks) => {
        const ok = Object.values(checks).every(Boolean);
        reply(ok ? 200 : 503, { ok, ...checks });
      });
    }
  });
  await once(server.listen(port, worker.dependencies.settings.REACTOME_FLOW_HOST), 'listening').catch(
    (error: unknown) => {
      throw new InvalidInputError(`REACTOME_FLOW_HEALTH_PORT: port ${port} cannot be opened (${codeOf(error)}).`);
    },
  );
  return () => server.close().closeAllConnections();
}

/** Keeps the gauges fresh and answers health checks, each if its port is set. Returns how to stop. */
export async function monitor(worker: RunningWorker): Promise<() => void> {
  const { REACTOME_FLOW_HEALTH_PORT: health, REACTOME_FLOW_METRICS_PORT: metrics } = worker.dependencies.settings;
  const stops = [
    health === undefined ? undefined : await serveHealth(worker, health),
    metrics === undefined ? undefined : updateGauges(worker),
  ];
  return () => stops.forEach((stop) => stop?.());
}
