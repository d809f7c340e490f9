import { Context } from '@temporalio/activity';
import got from 'got';
import { Webhook } from 'standardwebhooks';
import { codeOf } from '../domain/errors.js';
import type { Notice } from '../domain/temporal/notification.js';
import type { Dependencies } from './dependencies.js';
import { retryLater } from './failures.js';
import { growingDelay } from './gsa/backoff.js';
import { withHeartbeat } from './heartbeat.js';

export interface WebhookActivities {
  /** `ifAny` is for a client, which cannot know whether the workers have a webhook. */
  callWebhook(notice: Notice, ifAny?: boolean): Promise<void>;
}

const TIMEOUT_MS = 15_000;

export function createWebhookActivities({ settings }: Dependencies): WebhookActivities {
  const { webhook, intervals } = settings;

  async function post(notice: Notice): Promise<string | undefined> {
    if (!webhook) return 'this worker has no REACTOME_FLOW_WEBHOOK_URL';
    // The id stays the same over all tries, so that a receiver can drop a repeat. Dots are reserved by the signature.
    const [messageId, now, body] = [
      `msg_${notice.data.runId.replaceAll('.', '_')}`,
      new Date(),
      JSON.stringify(notice),
    ];
    const headers = {
      'content-type': 'application/json',
      'user-agent': 'reactome-flow',
      'webhook-id': messageId,
      'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
      'webhook-signature': new Webhook(webhook.secret).sign(messageId, now, body),
    };
    try {
      const options = {
        retry: { limit: 0 },
        throwHttpErrors: false,
        followRedirect: false,
        timeout: { request: TIMEOUT_MS },
      };
      const { statusCode } = await got.post(webhook.url, { ...options, body, headers });
      return statusCode >= 200 && statusCode < 300 ? undefined : `it answered ${statusCode}`;
    } catch (error) {
      return codeOf(error) ?? 'no answer';
    }
  }

  return {
    async callWebhook(notice, ifAny) {
      if (ifAny && !webhook) return;
      const failure = await withHeartbeat(TIMEOUT_MS, () => post(notice));
      if (failure === undefined) return;
      const delay = growingDelay(Context.current().info.attempt, intervals.retryMs);
      throw retryLater(
        'webhook_unavailable',
        `The webhook was not reached: ${failure}. This is retried for a day.`,
        delay,
      );
    },
  };
}
