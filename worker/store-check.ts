import { randomUUID } from 'node:crypto';
import type { Dependencies } from '../activities/context.js';
import { codeOf, FlowError, InvalidInputError, StoreError } from '../domain/errors.js';
import type { Store } from '../store/store.js';

/** An empty file in a store that the workers of an external Temporal use. */
const DEPLOYED = 'deployed';
const NOTHING = new Uint8Array();

/** One submission for each run rests on `create`, and some S3 servers accept its condition only to ignore it. */
async function createsOnce(store: Store): Promise<boolean> {
  const folder = `work/check-${randomUUID()}/`;
  const created = [await store.create(`${folder}key`, NOTHING), await store.create(`${folder}key`, NOTHING)];
  await store.remove(folder);
  return created[0] === true && created[1] === false;
}

/** A sweep ends the runs that its Temporal does not know, so an embedded one must keep out of a deployment's store. */
async function keepApart(store: Store, embedded: boolean): Promise<void> {
  if (!embedded) return store.write(DEPLOYED, NOTHING);
  if (!(await store.read(DEPLOYED))?.destroy()) return;
  throw new StoreError(
    'mismatch',
    `The store at ${store.location} belongs to a deployment with its own Temporal. Set TEMPORAL_ADDRESS, or unset REACTOME_FLOW_STORE. If that deployment is gone, remove "${DEPLOYED}" from the store.`,
  );
}

/** Refuses a store that this worker cannot use safely. */
export async function checkStore({ archive: { store }, settings }: Dependencies): Promise<void> {
  const name = settings.REACTOME_FLOW_STORE === undefined ? 'REACTOME_FLOW_HOME' : 'REACTOME_FLOW_STORE';
  const exclusive = await createsOnce(store).catch((error: unknown) => {
    // A full disk is no wrong setting, and it takes a worker to sweep it.
    if (['ENOSPC', 'EDQUOT'].includes(codeOf(error) ?? '')) return undefined;
    const problem =
      error instanceof FlowError ? error.message : `${store.location} is not writable (${codeOf(error)}).`;
    throw new InvalidInputError(`${name}: ${problem}`);
  });
  if (exclusive === false) {
    throw new InvalidInputError(
      `${name}: the server of ${store.location} ignores If-None-Match, so a run could be submitted twice. Use one with conditional writes.`,
    );
  }
  const embedded = settings.TEMPORAL_ADDRESS === undefined;
  if (name === 'REACTOME_FLOW_STORE' && (embedded || exclusive)) await keepApart(store, embedded);
}
