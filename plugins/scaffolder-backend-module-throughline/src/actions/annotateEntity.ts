import { InputError } from '@backstage/errors';
import { createTemplateAction } from '@backstage/plugin-scaffolder-node';
import type { NameGuard } from '../checks/NameGuard';
import { assertAppName } from '../files/composeSource';
import { pointEntity } from '../files/pointEntity';
import { SourceDraft, type SourceOptions } from '../files/SourceDraft';
import { examplesOf } from './examplesOf';
import {
  appNameInput,
  catalogInfoPathInput,
  filesOutput,
  placeInputs,
} from './inputs';

const id = 'throughline:entity:annotate';
const example = examplesOf(id);

export function createAnnotateEntityAction(
  options: SourceOptions = {},
  guard?: NameGuard,
) {
  return createTemplateAction({
    id,
    description: "Points an app's catalog entity at its source folder.",
    examples: [
      example('The entity in catalog-info.yaml', { name: 'shop' }),
      example('A repo that may have no entity yet', {
        name: 'shop',
        entity: {
          apiVersion: 'backstage.io/v1alpha1',
          kind: 'Component',
          metadata: { name: 'shop' },
          spec: { type: 'service', lifecycle: 'production', owner: 'payments' },
        },
      }),
    ],
    supportsDryRun: true,
    schema: {
      input: {
        name: appNameInput,
        catalogInfoPath: catalogInfoPathInput,
        entity: z =>
          z
            .record(z.unknown())
            .optional()
            .describe('The entity to write if the file does not exist'),
        ...placeInputs,
      },
      output: { files: filesOutput },
    },
    async handler(ctx) {
      assertAppName(ctx.input.name);
      const draft = await SourceDraft.open(ctx, {
        ...options,
        app: ctx.input.name,
      });
      const { files, fault, claimant, isNewFile } = await pointEntity(
        draft,
        ctx.input,
      );
      if (fault) throw new InputError(fault);
      if (claimant)
        await guard?.(ctx, {
          app: ctx.input.name,
          entity: claimant,
          isNewEntity: isNewFile,
          isNewApp: false,
        });
      ctx.output('files', await draft.save(files));
    },
  });
}
