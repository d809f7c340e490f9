// Runs a command until this process's stdin closes, which it does however the parent dies, SIGKILL included.
import { spawn } from 'node:child_process';

const [command = '', ...args] = process.argv.slice(2);
const child = spawn(command, args, { stdio: ['ignore', 'ignore', 'inherit'] });

// The server commits each change before it answers, so it loses nothing by being killed, and stops at once.
const stop = (): void => void child.kill('SIGKILL');
process.stdin.on('close', stop).resume();
process.on('SIGTERM', stop);
process.stdout.on('error', stop).write(`${child.pid}\n`);
child.on('error', ({ message }) => console.error(message)).on('close', () => process.exit());
