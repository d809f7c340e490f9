// A process around `measureReading`, so that the bench can end its children and remove its files.
import { measureReading } from '../read-matrix.js';

console.log(JSON.stringify(await measureReading()));
