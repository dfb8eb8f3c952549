import { stringifyEntityRef } from '@backstage/catalog-model';
import { createTemplateAction } from '@backstage/plugin-scaffolder-node';
import { isSpanContextValid, trace } from '@opentelemetry/api';
import type { ReleaseRequest } from '@throughline/backstage-plugin-common';
import type { PortalServices } from '../backend/PortalServices';
import { assertAppName } from '../files/composeSource';
import { ReleaseStep } from '../release/ReleaseStep';
import { examplesOf } from './examplesOf';
import { appNameInput } from './inputs';

const id = 'throughline:release:create';
const example = examplesOf(id);

export function createReleaseAction(services: PortalServices) {
  return createTemplateAction({
    id,
    description:
      'Cuts a release as the user who runs the template, and links it to that run.',
    examples: [
      example('The commit that an earlier step has published', {
        name: 'shop',
        commit: '${{ steps.publish.output.commitHash }}',
      }),
      example('A new image for one workload', {
        name: 'shop',
        images: { api: 'registry.example.com/shop/api:1.5.0' },
        metadata: { ticket: 'SHOP-12' },
      }),
    ],
    supportsDryRun: true,
    schema: {
      input: {
        name: appNameInput,
        images: z =>
          z.record(z.string()).optional().describe('Image by workload name'),
        artifacts: z =>
          z.record(z.string()).optional().describe('Version by artifact name'),
        commit: z =>
          z.string().optional().describe('Read the source at this commit'),
        metadata: z =>
          z
            .record(z.string())
            .optional()
            .describe('Given to tasks, and put on spans'),
        traceparent: z =>
          z
            .string()
            .optional()
            .describe("The span to link to. Default: the run's, if it has one"),
        timeoutSeconds: z =>
          z
            .number()
            .min(0)
            .max(3600)
            .optional()
            .describe(
              'How long to wait for the catalog and the source. Default: 120',
            ),
      },
      output: {
        release: z =>
          z
            .number()
            .optional()
            .describe(
              "The release's number. Absent in a dry run, and while the app waits for CI",
            ),
        created: z =>
          z.boolean().describe('False unless this step cut the release'),
        summary: z =>
          z
            .string()
            .optional()
            .describe(
              'In Markdown: where the release is, or what the app waits for',
            ),
        entityRef: z => z.string().optional().describe("The app's entity"),
        url: z => z.string().optional().describe("The app's Deployments tab"),
      },
    },
    async handler(ctx) {
      const { name: app, images, artifacts, timeoutSeconds = 120 } = ctx.input;
      assertAppName(app);
      if (ctx.isDryRun) {
        ctx.logger.info(`A real run would cut a release of ${app}.`);
        ctx.output('created', false);
        return;
      }
      const { signal, task, step, templateInfo } = ctx;
      const request: ReleaseRequest = {
        images,
        artifacts,
        commit: ctx.input.commit || undefined,
        traceparent: ctx.input.traceparent || activeTraceparent(),
        metadata: {
          ...ctx.input.metadata,
          'scaffolder.task.id': task.id,
          'scaffolder.task.url': `${services.portalUrl}/create/tasks/${task.id}`,
          ...(templateInfo && {
            'scaffolder.template': templateInfo.entityRef,
          }),
        },
        idempotencyKey: `scaffolder:${task.id}:${step?.id ?? ''}`.slice(0, 200),
      };
      const { entity, release, created, summary } = await ReleaseStep.run(
        services,
        {
          app,
          request,
          credentials: await ctx.getInitiatorCredentials(),
          workspacePath: ctx.workspacePath,
          timeoutSeconds,
          logger: ctx.logger,
          signal,
        },
      );
      ctx.logger.info(summary);

      const { namespace = 'default', name } = entity.metadata;
      if (release !== undefined) ctx.output('release', release);
      ctx.output('summary', summary);
      ctx.output('created', created);
      ctx.output('entityRef', stringifyEntityRef(entity));
      ctx.output(
        'url',
        `${services.portalUrl}/catalog/${namespace}/${entity.kind.toLowerCase()}/${name}/deployments`,
      );
    },
  });
}

function activeTraceparent(): string | undefined {
  const span = trace.getActiveSpan()?.spanContext();
  return span && isSpanContextValid(span)
    ? `00-${span.traceId}-${span.spanId}-${span.traceFlags.toString(16).padStart(2, '0')}`
    : undefined;
}
