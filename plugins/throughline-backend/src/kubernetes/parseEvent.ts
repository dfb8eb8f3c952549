import type { V1Status } from '@kubernetes/client-node';
import type { LiveObject } from '../model/objects';

export type WatchEvent =
  | { type: 'ERROR'; object: V1Status }
  | { type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK'; object: LiveObject };

/** Built-in kinds with no pod template, of whose field managers a cache keeps none. */
const WITHOUT_EDITORS =
  /^\/(api\/v1|apis\/(policy|networking\.k8s\.io)\/v1)\/(namespaces\/[^/]+\/)?(pods|services|namespaces|ingresses|poddisruptionbudgets)$/;

// The server writes the field managers last in the metadata, and the spec next. Neither text can be inside a JSON string.
const MANAGERS_START = ',"managedFields":[';
const MANAGERS_END = ']},"spec":{';

/** What reads the lines of a collection's watch. */
export function eventParserFor(path: string): (line: string) => WatchEvent {
  return WITHOUT_EDITORS.test(path) ? parseWithoutManagers : parseWhole;
}

function parseWhole(line: string): WatchEvent {
  return JSON.parse(line) as WatchEvent;
}

/** They are about half of the text, and most of its objects. */
function parseWithoutManagers(line: string): WatchEvent {
  const start = line.indexOf(MANAGERS_START);
  const end = start < 0 ? -1 : line.indexOf(MANAGERS_END, start);
  if (end < 0) return parseWhole(line);
  const event = parseWhole(line.slice(0, start) + line.slice(end + 1));
  // A proxy may have written the keys in another order.
  return event.object.metadata?.resourceVersion ? event : parseWhole(line);
}
