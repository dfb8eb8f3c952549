import { createTemplateAction } from '@backstage/plugin-scaffolder-node';
import type { NameGuard } from '../checks/NameGuard';
import { composeSource } from '../files/composeSource';
import { pointEntity } from '../files/pointEntity';
import { SourceDraft, type SourceOptions } from '../files/SourceDraft';
import {
  appNameInput,
  catalogInfoPathInput,
  contextInput,
  evaluationInput,
  filesOutput,
  placeInputs,
  taskInput,
  workloadInput,
} from './inputs';
import { examples } from './writeApp.examples';

export function createWriteAppAction(
  options: SourceOptions = {},
  guard?: NameGuard,
) {
  return createTemplateAction({
    id: 'throughline:app:write',
    description:
      "Writes an app's context and workload specs, and points its catalog entity at them.",
    examples,
    // It touches only the workspace, which a dry run shows and then discards.
    supportsDryRun: true,
    schema: {
      input: {
        name: appNameInput,
        workloads: z =>
          z.array(workloadInput).min(1).describe('Each becomes a file'),
        context: () =>
          contextInput
            .optional()
            .describe("The app's pipeline, checks and metadata"),
        tasks: z =>
          z
            .array(taskInput)
            .optional()
            .describe('The tasks that contexts name'),
        evaluations: z =>
          z
            .array(evaluationInput)
            .optional()
            .describe('The evaluations that contexts name'),
        catalogInfoPath: catalogInfoPathInput,
        ...placeInputs,
      },
      output: {
        app: z => z.string().describe("The app's name"),
        files: filesOutput,
      },
    },
    async handler(ctx) {
      const app = ctx.input.name;
      const draft = await SourceDraft.open(ctx, { ...options, app });
      draft.assertOwnFolder();
      draft.add(composeSource(ctx.input));
      const { files, fault, claimant } = await pointEntity(draft, ctx.input);
      if (fault) ctx.logger.warn(fault);
      if (claimant) {
        // With nothing but the entity's file in it, the folder is no repo that was fetched.
        const isNew = (await draft.workspace.countEntries()) === 1;
        await guard?.(ctx, {
          app,
          entity: claimant,
          isNewEntity: isNew,
          isNewApp: isNew,
        });
      }
      ctx.output('files', await draft.save(files));
      ctx.output('app', app);
    },
  });
}
