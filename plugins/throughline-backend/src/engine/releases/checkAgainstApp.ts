import type { Problem } from '@throughline/backstage-plugin-common';
import {
  isContextOnly,
  saysAnything,
  type AppDefinition,
} from '@throughline/backstage-plugin-spec';
import type { App } from '../../model/apps';
import { dropsContext } from '../../model/releases/removals';

/** What is wrong with files that are valid, given what the app already is. Such files change nothing. */
export function checkAgainstApp(
  { name, pipeline, source }: Pick<App, 'name' | 'pipeline' | 'source'>,
  definition: AppDefinition,
): Problem[] {
  const { context, blankContext } = definition;
  const error = (message: string, fix: string): Problem[] => [
    { severity: 'error', message, fix },
  ];
  // A discovered app's context applies with no release that could wait for a confirmation.
  if (source.definition && dropsContext(source.definition, definition))
    return error(
      'The source has lost its AppContext, so the last one is still used.',
      'Put it back. To do without its checks, leave an AppContext with no spec in its place.',
    );
  // A context alone that names no pipeline fits whichever discovers the app.
  const isUnnamed = isContextOnly(definition) && context.pipeline === 'default';
  if (pipeline === undefined || pipeline === context.pipeline || isUnnamed)
    return [];
  const move = `someone with the permission throughline.app.bypass runs: throughline change-pipeline ${name} ${context.pipeline} --reason TEXT`;
  return saysAnything(context) || blankContext
    ? error(
        `The context names pipeline ${context.pipeline}, but ${name} is deployed through pipeline ${pipeline}.`,
        `Write "pipeline: ${pipeline}". To move the app, ${move}`,
      )
    : error(
        `The source has no AppContext, which would drop its checks, and move ${name} from pipeline ${pipeline} to default.`,
        `Put the AppContext back. If the move is meant, ${move}`,
      );
}
