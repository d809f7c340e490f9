// For sections/reading.ts, which imports from this path.
export { built, type Lab } from '../harness/bench.js';
