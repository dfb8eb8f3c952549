import { buildJsonSchemas } from '@throughline/backstage-plugin-spec/src/jsonSchemas';
import { createProgram } from '@throughline/cli/src/run';
import { processTerminal } from '@throughline/cli/src/Terminal';
import openapiTS, { astToString, COMMENT_HEADER } from 'openapi-typescript';
import { apiReports } from './apiReports';
import { clientSource } from './clientSource';
import {
  CONFIG_DECLARATION_FILE,
  configDeclaration,
} from './configDeclaration';
import * as surfaces from './contract/surfaces';
import { readActions } from './inputs/actions';
import { entryPoints } from './inputs/entryPoints';
import { buildDeploy } from './inputs/kustomize';
import { OPENAPI_FILE, readApi } from './inputs/openApi';
import { inlineRefs } from './inputs/Schema';
import { readSettingsSchema } from './inputs/settings';
import { readRepoFile } from './paths';
import * as pages from './reference/pages';
import type { Generated } from './syncFiles';

/** Every checked-in file that is made from another. It needs `tsc`'s output. */
export async function generatedFiles(): Promise<Generated> {
  const published = Object.entries(buildJsonSchemas());
  const formats = Object.fromEntries(
    published.map(([file, schema]) => [file.split('.')[0], inlineRefs(schema)]),
  );
  const settings = readSettingsSchema();
  const actions = readActions();
  const api = readApi();
  const program = createProgram(processTerminal);
  const builds = await buildDeploy();

  return {
    files: {
      'plugins/throughline-common/src/api/openapi.generated.ts':
        COMMENT_HEADER +
        astToString(await openapiTS(readRepoFile(OPENAPI_FILE))),
      'plugins/throughline-common/src/api/ThroughlineClient.generated.ts':
        clientSource(api),
      ...Object.fromEntries(
        published.map(([file, schema]) => [
          `plugins/throughline-spec/schemas/${file}`,
          JSON.stringify(schema),
        ]),
      ),
      [CONFIG_DECLARATION_FILE]: configDeclaration(settings),
      'deploy/throughline.yaml': `# Written from deploy/base by npm run generate.\n${builds[0].text}`,
      'docs/reference/actions.md': pages.actionsPage(actions),
      'docs/reference/app-spec.md': pages.appSpecPage(formats['app-spec']),
      'docs/reference/cli.md': pages.cliPage(program),
      'docs/reference/config.md': pages.configPage(settings),
      'docs/reference/context.md': pages.contextPage(formats.context),
      'docs/reference/rights.md': pages.rightsPage(builds),
      'docs/reference/routes.md': pages.routesPage(api),
      ...apiReports(entryPoints()),
    },
    contract: {
      actions: surfaces.actionsSurface(actions),
      cli: surfaces.cliSurface(program),
      config: surfaces.formatsSurface({ throughline: settings }),
      deploy: surfaces.deploySurface(builds),
      formats: surfaces.formatsSurface(formats),
      routes: surfaces.routesSurface(api),
    },
  };
}
