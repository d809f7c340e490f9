import { z } from 'zod';

/**
 * The schema of an object in the store. It keeps the fields that it does not know, so a later release can add one.
 * It checks types only: a rule on input may be tightened, and must not make stored documents unreadable.
 */
export const stored = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape> => z.looseObject(shape);
