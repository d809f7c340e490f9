import { condition, defineQuery, proxyActivities, setHandler } from '@temporalio/workflow';

const { nothing } = proxyActivities<{ nothing: () => Promise<void> }>({ startToCloseTimeout: '1m' });

export const oneActivity = (): Promise<void> => nothing();

export async function stayOpen(): Promise<void> {
  setHandler(defineQuery('stage'), () => 'open');
  await condition(() => false);
}
