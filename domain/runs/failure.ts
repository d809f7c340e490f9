import { z } from 'zod';
import { stored } from '../stored.js';
import { messageSchema, sentences, type Message } from '../text/message.js';
import { printsAs } from '../text/prints-as.js';
import type { Reason } from './outcomes.js';

/** The parts of a failure that go to the store and never to Temporal. */
export const failureDetail = stored({
  /** Names the user's groups, samples or values. */
  specifics: z.string().optional(),
  /** What the user can do about it, where that names an option. */
  remedy: messageSchema.optional(),
  serviceMessage: z.string().optional(),
  /** A public dataset's factors and levels, which the model may see too. */
  offer: z.string().optional(),
});
export type FailureDetail = z.infer<typeof failureDetail>;

/** Ends a run. `problem` is a sentence of ours that any audience may read, so it never quotes data. */
export class RunFailure extends Error {
  readonly #detail: FailureDetail;

  constructor(
    readonly reason: Reason,
    problem = '',
    detail: FailureDetail = {},
  ) {
    super(problem);
    this.name = 'RunFailure';
    this.#detail = printsAs('failure detail', { ...detail });
  }

  /** All of it, for the user. */
  forUser(): Message {
    return sentences(this.message, this.#detail.specifics, this.#detail.remedy);
  }

  get detail(): FailureDetail {
    return this.#detail;
  }
}
