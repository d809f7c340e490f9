// For sections/reading.ts, which imports from this path.
export { built, type Bench as Lab } from '../harness/bench.js';
