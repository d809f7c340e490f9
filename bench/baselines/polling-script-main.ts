// One analysis by the 1 s script in a process of its own, so that its memory can be told: URL ACCESSION.
import { MELANOMA } from '../harness/service.js';
import { analyseByScript } from './polling-script.js';

const [url = '', accession = MELANOMA.accession] = process.argv.slice(2);
await (await fetch(`${url}/methods`)).text(); // Node loads its HTTP client at first use.

const [start, beforeMb] = [performance.now(), process.memoryUsage.rss() / 1e6];
const resultBytes = await analyseByScript(url, { ...MELANOMA, accession }, 1000);
const peakMb = (process.resourceUsage().maxRSS * 1024) / 1e6;
console.log(JSON.stringify({ ms: performance.now() - start, extraMb: peakMb - beforeMb, resultBytes }));
