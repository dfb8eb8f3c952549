import { InputError, stringifyError } from '@backstage/errors';
import type { ScmIntegrationRegistry } from '@backstage/integration';
import { createTemplateAction } from '@backstage/plugin-scaffolder-node';
import { explainExistingRepo, explainNewRepo } from '../repos/explainRepo';
import { hostApiOf } from '../repos/hostApi';
import { locateRepo } from '../repos/locateRepo';
import { examplesOf } from './examplesOf';

const id = 'throughline:repo:locate';

/** A template cannot see the portal's integrations, and each kind of host has its own steps and URLs. */
export function createLocateRepoAction(integrations: ScmIntegrationRegistry) {
  return createTemplateAction({
    id,
    description:
      "Says whether a repo's host is Gitea, GitHub or GitLab, and where its files are.",
    examples: [
      examplesOf(id)('The value of a RepoUrlPicker', {
        repoUrl: 'github.com?owner=acme&repo=shop',
      }),
      examplesOf(id)('A repo that a later step creates', {
        repoUrl: 'github.com?owner=acme&repo=shop',
        expect: 'new',
      }),
    ],
    supportsDryRun: true,
    schema: {
      input: {
        repoUrl: z =>
          z
            .string()
            .describe(
              'As HOST?owner=OWNER&repo=REPO. The repo need not exist yet',
            ),
        branch: z => z.string().optional().describe('Default: main'),
        expect: z =>
          z
            .enum(['new', 'existing'])
            .optional()
            .describe(
              'Ask the host, and fail unless the repo can be created, or has the branch. Default: do not ask',
            ),
        token: z =>
          z
            .string()
            .optional()
            .describe(
              "To ask the host with. Default: the integration's credentials",
            ),
      },
      output: {
        type: z =>
          z
            .enum(['gitea', 'github', 'gitlab'])
            .describe("The type of the host's integration"),
        url: z => z.string().describe("The repo's page"),
        contentsUrl: z =>
          z.string().describe("The branch's files, for fetch:plain"),
        catalogInfoUrl: z =>
          z
            .string()
            .describe("The branch's catalog-info.yaml, for catalog:register"),
      },
    },
    async handler(ctx) {
      const { expect, token } = ctx.input;
      const place = locateRepo(ctx.input, integrations);
      if (expect) {
        const explain = expect === 'new' ? explainNewRepo : explainExistingRepo;
        const fault = await hostApiOf(place, integrations, {
          token,
          signal: ctx.signal,
        })
          .then(api => explain(place, api))
          .catch(error => {
            ctx.signal?.throwIfAborted();
            // The steps that follow may have other credentials, and say for themselves what stops them.
            ctx.logger.warn(
              `${place.host} could not be asked about ${place.path}: ${stringifyError(error)}`,
            );
          });
        if (fault) throw new InputError(fault);
      }
      ctx.output('type', place.type);
      ctx.output('url', place.url);
      ctx.output('contentsUrl', place.contentsUrl);
      ctx.output('catalogInfoUrl', place.catalogInfoUrl);
    },
  });
}
