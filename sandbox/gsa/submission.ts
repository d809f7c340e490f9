import type { IncomingHttpHeaders } from 'node:http';
import { inflateSync } from 'node:zlib';
import { z } from 'zod';
import { Design } from './design.js';
import { listMethods, listTypes } from './listings.js';
import { ParameterList, toRecord } from './parameters.js';
import { internalError, parseBody, HttpError } from './reply.js';
import type { AnalysisInput } from './result.js';

const Parameters = ParameterList.default([]).transform(toRecord);
const AnalysisRequest = z.object({
  methodName: z.string(),
  parameters: Parameters,
  datasets: z.array(
    z.object({
      name: z.string(),
      type: z.string(),
      data: z.string(),
      design: Design.optional(),
      parameters: Parameters,
    }),
  ),
});

/** The checks that the service makes before it accepts a job. `stored` finds a matrix that is sent by reference. */
export function readSubmission(
  headers: IncomingHttpHeaders,
  body: Buffer,
  newer: boolean,
  stored: (id: string) => string | undefined,
): AnalysisInput {
  const { methodName: method, parameters, datasets } = parseBody(AnalysisRequest, decode(headers, body));
  const types = listTypes(newer).map(({ id }) => id);
  const unknown = datasets.find(({ type }) => !types.includes(type));
  if (unknown) throw new HttpError(400, `'${unknown.type}' is not one of ${types.join(', ')}`);

  const listed = listMethods(newer).find(({ name }) => name.toLowerCase() === method.trim().toLowerCase());
  if (!listed) throw new HttpError(404, 'Unknown analysis method selected.');
  if (newer && listed.name !== method) throw internalError();
  if (new Set(datasets.map(({ name }) => name)).size < datasets.length) {
    throw new HttpError(406, 'Datasets must not have duplicate names');
  }

  return {
    method,
    parameters,
    datasets: datasets.map(({ name, type, design, parameters, data: sent }) => {
      if (!design) throw new HttpError(406, `Invalid request. Dataset '${name}' has no experimental design.`);
      if (listed.data_types?.includes(type) === false) {
        throw new HttpError(406, `Invalid request. Method '${method}' does not support data of type '${type}'.`);
      }
      const data = sent.length < 20 || sent.startsWith('rqu_') ? stored(sent) : sent;
      if (data === undefined) throw new HttpError(500, `No data available for storage token '${sent}'`);
      return { name, type, design, parameters, data };
    }),
  };
}

/** What the service calls gzip is zlib. Real gzip breaks it, however it is labelled. */
function decode(headers: IncomingHttpHeaders, body: Buffer): Buffer {
  const [type] = (headers['content-type'] ?? '').split(';');
  if (headers['content-encoding'] === 'gzip') throw internalError();
  if (type === 'application/json') return body;
  if (type !== 'application/gzip') throw new HttpError(415, `Invalid Content-type (${type})`);
  try {
    return inflateSync(body);
  } catch {
    throw internalError();
  }
}
