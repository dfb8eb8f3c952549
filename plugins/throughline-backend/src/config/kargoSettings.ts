import { z } from 'zod';
import { name } from './fields';

const project = z.strictObject({
  project: z.string().min(1),
  app: name,
  /** Kargo's stage names to ours. Where given, only these count. */
  stages: z.record(z.string(), name).optional(),
});

export const kargoSettings = z
  .strictObject({ projects: z.array(project).default([]) })
  .prefault({});
