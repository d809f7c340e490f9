export { admission } from './admission.js';
export { analysis } from './analysis.js';
export { batch } from './batch.js';
export { catalogue } from './catalogue.js';
export { dataset } from './dataset.js';
export { notification } from './notification.js';
export { ping, probe } from './probe.js';
export { sweep } from './sweep.js';
export { tool } from './tool.js';
