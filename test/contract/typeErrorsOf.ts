import { REPO_ROOT } from '@throughline/demo';
import { join } from 'node:path';
import ts from 'typescript';
import type { Block } from '../harness/manual';

/** What the manual's code takes as given. */
const GIVEN = `
import type { Backend } from '@backstage/backend-app-api';
import type { UserInfoService } from '@backstage/backend-plugin-api';
import type { Permission } from '@backstage/plugin-permission-common';
import type { PolicyQueryUser } from '@backstage/plugin-permission-node';
import type { V1Deployment, V1Pod } from '@kubernetes/client-node';
declare global {
  const backend: Backend, userInfo: UserInfoService, user: PolicyQueryUser, permission: Permission;
  const deployment: V1Deployment, pod: V1Pod;
  const createApp: typeof import('@backstage/frontend-defaults').createApp;
  const catalogPlugin: typeof import('@backstage/plugin-catalog/alpha').default;
  const Route: typeof import('react-router-dom').Route;
  const EntityLayout: { Route(props: { path: string; title: string; if?(entity: import('@backstage/catalog-model').Entity): boolean; children: unknown }): null };
}`;

const POLICY = `
import { isPermission } from '@backstage/plugin-permission-common';
import { appConditions, createAppConditionalDecision } from '@throughline/backstage-plugin-backend';
import { appDecommissionPermission } from '@throughline/backstage-plugin-common';`;

function moduleOf({ language, partOf, text }: Block): string {
  if (language === 'json')
    return `export const reply: import('@throughline/backstage-plugin-common').${partOf} = ${text}`;
  if (partOf === 'policy')
    return `${POLICY}\nasync function handle() {\n${text}}`;
  return `${text}\nexport {};`;
}

export function typeErrorsOf(blocks: Block[]): string[] {
  const pathOf = (name: string) =>
    join(REPO_ROOT, 'test', `${name.replace(/\W/g, '-')}.tsx`);
  const files = new Map([
    [pathOf('given'), GIVEN],
    ...blocks.map(block => [pathOf(block.at), moduleOf(block)] as const),
  ]);
  const options = {
    strict: true,
    types: ['node'],
    jsx: ts.JsxEmit.ReactJSX,
    target: ts.ScriptTarget.ESNext,
    module: ts.ModuleKind.ESNext,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
  };
  const host = ts.createCompilerHost(options);
  host.readFile = path => files.get(path) ?? ts.sys.readFile(path);
  const program = ts.createProgram([...files.keys()], options, host);
  return [...files.keys()].flatMap(path =>
    [
      ...program.getSyntacticDiagnostics(program.getSourceFile(path)),
      ...program.getSemanticDiagnostics(program.getSourceFile(path)),
    ].map(error => ts.formatDiagnostic(error, host)),
  );
}
