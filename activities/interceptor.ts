import { Context } from '@temporalio/activity';
import type { ActivityInterceptorsFactory } from '@temporalio/worker';
import { id } from '../domain/runs/ids.js';
import type { Archive } from '../store/archive.js';
import { asRunFailure, forHistory } from './failures.js';

export const workflowId = (): string => Context.current().info.workflowExecution?.workflowId ?? '';

/** Every activity's errors leave through here: the private part to the store, and our own words to Temporal. */
export const keepFailuresPrivate =
  (archive: Archive): ActivityInterceptorsFactory =>
  ({ info }) => ({
    inbound: {
      async execute(input, next) {
        try {
          return await next(input);
        } catch (error) {
          const ending = asRunFailure(error);
          if (ending && info.workflowType === 'analysis' && id.safeParse(workflowId()).success) {
            const failure = { reason: ending.reason, problem: ending.message, ...ending.detail };
            await archive
              .work(workflowId())
              .failure.write(failure)
              .catch((storeError: unknown) => {
                throw forHistory(storeError);
              });
          }
          throw forHistory(ending ?? error);
        }
      },
    },
  });
