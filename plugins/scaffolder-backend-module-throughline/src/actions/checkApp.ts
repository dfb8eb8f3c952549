import { posix } from 'node:path';
import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import { ConflictError, ForwardedError, InputError } from '@backstage/errors';
import type { ScmIntegrationRegistry } from '@backstage/integration';
import { catalogLocationCreatePermission } from '@backstage/plugin-catalog-common/alpha';
import { AuthorizeResult } from '@backstage/plugin-permission-common';
import { createTemplateAction } from '@backstage/plugin-scaffolder-node';
import type {
  AppProposal,
  Rehearsal,
} from '@throughline/backstage-plugin-common';
import { decodeText } from '@throughline/backstage-plugin-spec';
import { Backend, causeOf, statusCodeOf } from '../backend/Backend';
import type { PortalServices } from '../backend/PortalServices';
import { proposalOf } from '../backend/proposalOf';
import { examineEntity } from '../checks/examineEntity';
import { describeOutlook, judgeRehearsal } from '../checks/judgeRehearsal';
import { assertAppName } from '../files/composeSource';
import { findAppEntity } from '../files/findAppEntity';
import { SourceDraft } from '../files/SourceDraft';
import { locateRepo } from '../repos/locateRepo';
import { examplesOf } from './examplesOf';
import { appNameInput, catalogInfoPathInput, placeInputs } from './inputs';

const id = 'throughline:app:check';
const example = examplesOf(id);

export function createCheckAppAction(
  services: PortalServices,
  integrations: ScmIntegrationRegistry,
) {
  return createTemplateAction({
    id,
    description:
      'Fails unless the app in the workspace would get its name and be deployed. Run it before the step that publishes.',
    examples: [
      example('A new service', {
        name: 'shop',
        repoUrl: 'github.com?owner=acme&repo=shop',
      }),
      example('A repo whose app something else may deploy today', {
        name: 'shop',
        repoUrl: 'github.com?owner=acme&repo=shop',
        targetPath: 'repo',
        mayRun: true,
      }),
    ],
    supportsDryRun: true,
    schema: {
      input: {
        name: appNameInput,
        repoUrl: z =>
          z
            .string()
            .describe('Where the files will be, as HOST?owner=OWNER&repo=REPO'),
        branch: z => z.string().optional().describe('Default: main'),
        mayRun: z =>
          z
            .boolean()
            .optional()
            .describe(
              "The app may be in a cluster already, so a lack of the cluster's consent is only noted. Default: false",
            ),
        register: z =>
          z
            .boolean()
            .optional()
            .describe(
              'A later step registers the entity as the user, who must be allowed to. Default: true',
            ),
        catalogInfoPath: catalogInfoPathInput,
        targetPath: placeInputs.targetPath,
        sourcePath: placeInputs.sourcePath,
      },
      output: {
        summary: z =>
          z
            .string()
            .describe(
              'In Markdown: what the app will do, and what is still to be done',
            ),
      },
    },
    async handler(ctx) {
      const { name: app, mayRun = false, register = true } = ctx.input;
      assertAppName(app);
      const { url, contentsUrl } = locateRepo(ctx.input, integrations);
      const { workspace, files } = await SourceDraft.open(ctx, { app });
      const path = workspace.normalize(
        ctx.input.catalogInfoPath ?? 'catalog-info.yaml',
      );
      const file = await workspace.readText(path);
      const entity = file && findAppEntity(file.content, app);
      if (!entity)
        throw new InputError(
          `${path} has no entity of the app ${app} with a source. Annotate it in an earlier step, or set catalogInfoPath.`,
        );

      const user = await ctx.getInitiatorCredentials();
      const rehearsal = await rehearse(
        new Backend(services, user, ctx.signal),
        {
          ...proposalOf(app, entity),
          repo: url,
          location: new URL(`${posix.dirname(path)}/`, contentsUrl).href,
          files: files.map(each => ({
            path: each.path,
            content: decodeText(each.content),
          })),
        },
      );
      const { faults, notes } = judgeRehearsal(app, rehearsal, { mayRun });
      const { isRegistered, fault } = await examineEntity(
        services,
        user,
        entity,
        url,
      );
      if (fault && rehearsal.name !== 'taken') faults.push(fault);
      if (!isRegistered && !register)
        notes.push(
          `The catalog does not have this repo's entity yet. Register ${path}, unless the catalog will discover it.`,
        );
      if (!isRegistered && register && !(await mayRegister(services, user)))
        faults.push(
          "You may not register a repo in the catalog. Ask the portal's operator.",
        );
      if (faults.length > 0)
        throw new ConflictError(
          [
            `Nothing was published, because ${app} would not deploy.`,
            ...faults,
          ].join('\n'),
        );
      for (const note of notes) ctx.logger.warn(note);
      ctx.output('summary', describeOutlook(app, rehearsal, notes));
    },
  });
}

async function rehearse(
  backend: Backend,
  proposal: AppProposal,
): Promise<Rehearsal> {
  try {
    return await backend.call((client, options) =>
      client.rehearseApp(proposal, options),
    );
  } catch (error) {
    if (statusCodeOf(error) !== 413 || !proposal.files)
      throw new ForwardedError(
        `${proposal.app} could not be checked`,
        causeOf(error),
      );
    // A source may be larger than a request.
    const rehearsal = await rehearse(backend, {
      ...proposal,
      files: undefined,
    });
    rehearsal.findings.push({
      subject: 'files',
      severity: 'warning',
      message: 'The files are too large to be checked beforehand.',
      fix: "Look at the app's Deployments tab once the catalog has it.",
    });
    return rehearsal;
  }
}

async function mayRegister(
  { permissions }: PortalServices,
  credentials: BackstageCredentials,
): Promise<boolean> {
  const [{ result }] = await permissions.authorize(
    [{ permission: catalogLocationCreatePermission }],
    { credentials },
  );
  return result === AuthorizeResult.ALLOW;
}
