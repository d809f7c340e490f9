// Plays one round with the build that this file is part of, and saves the evidence: play.js SEED RUNS FOLDER
import { saveEvidence } from './evidence.js';
import { makePlan } from './plan.js';
import { playRound } from './round.js';

const [seed, runs, folder = '.'] = process.argv.slice(2);
await saveEvidence(folder, await playRound(makePlan(Number(seed), Number(runs)), folder));
