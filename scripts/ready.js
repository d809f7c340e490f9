// Installs and builds whatever a checkout lacks. It uses Node alone, since it runs before any install,
// and writes to stderr only, since stdout belongs to the command that follows.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`reactome-flow needs Node 20.19 or later; this is ${process.version}.`);
  process.exit(2);
}

const stamp = 'node_modules/.installed';
const wanted = createHash('sha256').update(readFileSync('package-lock.json')).digest('hex');
if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== wanted) {
  console.error('Installing dependencies...');
  const { status } = spawnSync('npm ci --include=dev --ignore-scripts', { shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(1);
  writeFileSync(stamp, wanted);
}

await import('./build.js');
