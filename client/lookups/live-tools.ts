import { z } from 'zod';
import { UnreachableError } from '../../domain/errors.js';
import { link, type Link } from '../../domain/results/user-view.js';
import { printsAs } from '../../domain/text/prints-as.js';
import { invalid, parseToolCall, toolAnswer, unavailable, type ToolAnswer } from '../../domain/tools/live-tools.js';
import type { Context } from '../context.js';
import { failureIn } from '../temporal/failures.js';
import { runShortWorkflow, shortWorkflow, takeAnswer } from '../temporal/short-workflow.js';

/** `model` is text for the prompt, and `user` is for the screen. */
export type ToolResult = ToolAnswer & { user: { links: Link[] } };

const liveAnswer = toolAnswer.extend({ linked: z.boolean().optional() });

export const withLinks = (answer: ToolAnswer, links: Link[] = []): ToolResult => ({
  ...answer,
  user: printsAs(`${links.length} links`, { links }),
});

export const unreachedTool = ({ missing }: UnreachableError): ToolResult =>
  withLinks(
    missing === 'temporal'
      ? unavailable('temporal_down', 'Temporal cannot be reached.')
      : unavailable('no_worker', 'No worker answered in time.'),
  );

/** Calls one of the five live tools through a worker. It answers within the deadline, and failures are outcomes. */
export async function callTool(context: Context, name: string, args: unknown): Promise<ToolResult> {
  const checked = parseToolCall(name, args);
  if ('invalid' in checked) return withLinks(invalid(checked.invalid));
  const deadlineMs = context.settings.timeouts.toolMs;
  const asked = shortWorkflow('tool', checked.call.name, deadlineMs, checked.call, deadlineMs);
  try {
    const { linked, ...answer } = await runShortWorkflow(context, asked, liveAnswer);
    const found = linked ? await takeAnswer(context, asked, link) : undefined;
    return withLinks(answer, found ? [found] : []);
  } catch (error) {
    if (error instanceof UnreachableError) return unreachedTool(error);
    if (failureIn(error)) return withLinks(unavailable('cancelled', 'The worker stopped during the call.'));
    throw error;
  }
}
