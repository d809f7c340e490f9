import { z } from 'zod';
import { unavailableCause } from './result.js';

const mcpCheckCode = z.enum([
  ...unavailableCause.exclude(['temporal_down', 'no_worker']).options,
  'changed_arguments',
  'known_entry_missing',
  'not_checked',
]);
export type McpCheckCode = z.infer<typeof mcpCheckCode>;

export const mcpCheck = z.object({
  /** `connection`, `tools`, or the name of a tool. */
  name: z.string(),
  ok: z.boolean(),
  code: mcpCheckCode.optional(),
  message: z.string(),
  remedy: z.string().optional(),
  ms: z.number().optional(),
  bytes: z.number().optional(),
});
export type McpCheck = z.infer<typeof mcpCheck>;

/** What a worker finds when it tries its MCP server: the connection, the tool list, then each wrapped tool. */
export const mcpDiagnosis = z.object({
  server: z.object({ name: z.string(), version: z.string() }).optional(),
  toolsExposed: z.number().optional(),
  toolsWrapped: z.number(),
  checks: z.array(mcpCheck),
});
export type McpDiagnosis = z.infer<typeof mcpDiagnosis>;
