import type { TaskDefinition } from '@throughline/backstage-plugin-spec';
import { fitsVariable, STRING_BYTES } from './fitMetadata';

const LIMIT = 'and Linux lets one hold 128 KiB';
const FIX = 'Shorten it, or have the task fetch it';

/** Why no runtime could start the task, if a text of its own is too long. The runtime would not say which. */
export function explainOversize({
  container,
  script,
}: TaskDefinition): string | undefined {
  const variables = [
    ...(container.env ?? []).map(({ name, value = '' }) => ({
      name,
      value: expanded(value),
    })),
    { name: 'DATA', value: JSON.stringify(script?.parameters ?? {}) },
    { name: 'CMD_ARGS', value: script?.arguments ?? '' },
  ];
  const variable = variables.find(
    ({ name, value }) => !fitsVariable(name, value),
  );
  if (variable)
    return `its variable ${variable.name} would take ${kib(variable.value)}, ${LIMIT} with its name. ${FIX}`;
  const word = [...(container.command ?? []), ...(container.args ?? [])]
    .map(expanded)
    .find(text => Buffer.byteLength(text) > STRING_BYTES);
  return word && `one of its arguments takes ${kib(word)}, ${LIMIT}. ${FIX}`;
}

function expanded(text: string): string {
  return text.replaceAll('$$', () => '$');
}

function kib(text: string): string {
  return `${Math.ceil(Buffer.byteLength(text) / 1024)} KiB`;
}
