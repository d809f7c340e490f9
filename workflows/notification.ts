import type { Notice } from '../domain/temporal/notification.js';
import { step } from './steps.js';

/** A workflow of its own, so that a dead webhook neither holds up a run nor changes its outcome. */
export function notification(notice: Notice, ifAny = false): Promise<void> {
  return step('Call the webhook', { scheduleToCloseTimeout: '24h' }).callWebhook(notice, ifAny);
}
