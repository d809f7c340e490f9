// `npm start` alone runs the demo. Paths are read from where npm was called, not from the package's root.
if (process.argv.length === 2) process.argv.push('demo');
process.chdir(process.env.INIT_CWD ?? '.');
await import('../dist/client/cli/main.js');
