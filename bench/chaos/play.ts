// Runs one round with the build that this file is part of, and saves the evidence: play.js SEED RUNS FOLDER
import { descendantsOf, sigkill } from './processes.js';
import { saveEvidence } from './evidence.js';
import { makeScenario } from './scenario.js';
import { runRound } from './round.js';

// A round that is interrupted, or throws, takes its deployment with it.
process.on('exit', () => descendantsOf(process.pid).forEach(({ pid }) => sigkill(pid)));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

const [seed, runs, folder = '.'] = process.argv.slice(2);
await saveEvidence(folder, await runRound(makeScenario(Number(seed), Number(runs)), folder));
