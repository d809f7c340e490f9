import { defineQuery, defineSignal, setHandler } from '@temporalio/workflow';
import type { Queries, Signals } from '../domain/temporal/contract.js';

export const onSignal = <N extends keyof Signals>(name: N, handler: (...args: Signals[N]) => void): void =>
  setHandler(defineSignal<Signals[N]>(name), handler);

export const onQuery = <N extends keyof Queries>(name: N, handler: Queries[N]): void =>
  setHandler(defineQuery<unknown, never[]>(name), handler);
