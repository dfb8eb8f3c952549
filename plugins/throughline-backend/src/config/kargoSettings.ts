import { z } from 'zod';
import { name } from './fields';

const project = z.strictObject({
  project: z.string().min(1).describe('The name of the project in Kargo.'),
  app: name.describe('The Throughline app that the project stands for.'),
  stages: z
    .record(z.string(), name)
    .optional()
    .describe(
      "Maps Kargo's stage names to Throughline's. If it is given, consent for any other Kargo stage does not count.",
    ),
});

export const kargoSettings = z
  .strictObject({
    projects: z
      .array(project)
      .default([])
      .describe(
        'The Kargo projects whose consent counts for an app. An Argo CD Application that names such a project in `kargo.akuity.io/authorized-stage` may be synced by that app.',
      ),
  })
  .prefault({})
  .describe('For Argo CD Applications that were set up for Kargo.');
