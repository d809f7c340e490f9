import { execFile, execFileSync } from 'node:child_process';
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from '@jest/globals';
import { parseSettings, SETTING_NAMES } from '../../config/settings.js';
import { useDeployment } from '../support/deployment.js';
import { launch, scratchFolder } from '../support/processes.js';
import { freePorts, onPath } from './support.js';

const COMPOSE = onPath('docker-compose');
const SECRETS = 'POSTGRES_PASSWORD=database-secret\nREACTOME_FLOW_GATEWAY_TOKEN=a-long-gateway-secret\n';
const run = promisify(execFile);

/** The services as Compose resolves them, for .env.example with `settings` added. */
function servicesWith(settings: string, ...flags: string[]): Record<string, any> {
  const cwd = scratchFolder();
  for (const name of ['docker-compose.yml', 'Dockerfile', 'deploy']) cpSync(name, join(cwd, name), { recursive: true });
  writeFileSync(join(cwd, '.env'), readFileSync('.env.example', 'utf8') + settings);
  const options = { cwd, env: { HOME: cwd }, encoding: 'utf8', stdio: 'pipe' } as const;
  return JSON.parse(execFileSync(COMPOSE!, [...flags, 'config', '--format', 'json'], options)).services;
}

const inSandbox = (settings = '') =>
  servicesWith(SECRETS + settings, '--env-file', '.env', '--env-file', 'deploy/sandbox.env');

(COMPOSE ? describe : describe.skip)('docker-compose.yml (needs `docker-compose` on PATH)', () => {
  test.each(['POSTGRES_PASSWORD', 'REACTOME_FLOW_GATEWAY_TOKEN'])('%s has no default', (name) => {
    expect(() => servicesWith(`${SECRETS}${name}=\n`)).toThrow(name);
  });

  test('images are pinned, ports are on loopback, and all that stays has a health check', () => {
    const services = Object.values(inSandbox());
    expect(services).toHaveLength(8);
    for (const { image, build, ports = [], restart, healthcheck } of services) {
      if (!build) expect(image).toMatch(/:\d+\.\d+/);
      for (const port of ports) expect(port.host_ip).toBe('127.0.0.1');
      expect(Boolean(healthcheck)).toBe(Boolean(restart));
    }
  });

  test('each secret reaches only those who need it', () => {
    const services = Object.entries(servicesWith(SECRETS));
    const told = (secret: string) =>
      services.filter(([, one]) => JSON.stringify(one).includes(secret)).map(([name]) => name);
    expect(told('database-secret')).toEqual(['postgres', 'temporal', 'temporal-schema']);
    expect(told('gateway-secret')).toEqual(['gateway']);
  });

  test('worker and gateway get settings that we know, and one store', () => {
    const { worker, gateway, sandbox } = servicesWith(
      `${SECRETS}REACTOME_FLOW_KEEP=1d\nREACTOME_MCP_FOLDER=./deploy\n`,
    );
    for (const { environment, volumes } of [worker, gateway]) {
      const given = Object.keys(environment).filter((name) => environment[name] && name !== 'REACTOME_MCP_FOLDER');
      expect(SETTING_NAMES).toEqual(expect.arrayContaining(given));
      expect(parseSettings(environment).retention.resultsMs).toBe(86_400_000);
      expect(volumes[0]).toMatchObject({ source: 'store', target: '/data' });
    }
    expect(worker.volumes[1]).toMatchObject({ type: 'bind', target: '/opt/reactome-mcp', read_only: true });
    expect(sandbox).toBeUndefined();
  });

  test('the sandbox takes the place of every real service, and of the real store', () => {
    const real = 'REACTOME_GSA_URL=http://gsa.test\nREACTOME_MCP_URL=http://mcp.test\nREACTOME_FLOW_STORE=s3://real\n';
    const { worker, gateway, sandbox } = inSandbox(real);
    expect(JSON.stringify(servicesWith(SECRETS + real).worker)).toMatch(/gsa\.test/);
    expect(JSON.stringify([worker, gateway])).not.toMatch(/\.test|s3:/);
    expect(sandbox.network_mode).toBe('service:worker');
    expect(sandbox.healthcheck.test.at(-1)).toBe(`${worker.environment.REACTOME_GSA_URL}/methods`);
  });

  describe('its commands, outside a container', () => {
    const deployment = useDeployment({ workers: 0 });

    test('the namespace script can be repeated, and then the health checks tell up from down', async () => {
      const env = { ...deployment.env, TEMPORAL_NAMESPACE: 'composed' };
      const tools = scratchFolder();
      symlinkSync(process.env.TEMPORAL_CLI!, join(tools, 'temporal'));
      const script = () =>
        run('sh', ['deploy/namespace.sh'], { env: { ...env, PATH: `${tools}:${process.env.PATH}` } });
      expect([(await script()).stdout, (await script()).stdout]).toEqual([expect.stringContaining('registered'), '']);

      const services = servicesWith(SECRETS);
      const ports = await freePorts(2);
      const own = { REACTOME_FLOW_HEALTH_PORT: `${ports[0]}`, REACTOME_FLOW_GATEWAY_PORT: `${ports[1]}` };
      for (const [index, { command, healthcheck }] of [services.worker, services.gateway].entries()) {
        const check = healthcheck.test.slice(2).map((word) => word.replace(/:846\d/, `:${ports[index]}`));
        await expect(run(process.execPath, check)).rejects.toMatchObject({ code: 1 });
        await launch([...command, '--json'], { ...env, ...own, REACTOME_FLOW_GATEWAY_TOKEN: 'x'.repeat(16) }).ready();
        await run(process.execPath, check);
      }
    });
  });
});
