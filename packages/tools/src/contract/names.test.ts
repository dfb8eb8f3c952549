import { namesOf, type RecordName } from './names';
import { SEPARATOR } from './Surface';

it.each<[RecordName, string, string[]]>([
  [
    'actions',
    'throughline:app:convert > input > image',
    ['throughline:app:convert', 'input.image'],
  ],
  ['cli', 'throughline > abort > --reason', ['throughline abort', '--reason']],
  ['cli', 'throughline > abort > argument 2', ['throughline abort']],
  [
    'config',
    'throughline > pipelines > * > stages > [] > cluster',
    ['throughline.pipelines.NAME.stages[].cluster'],
  ],
  ['deploy', 'gate', ['deploy/gate']],
  ['deploy', 'gate > ClusterRole throughline', ['ClusterRole throughline']],
  ['formats', 'app-spec > ports > [] > port', ['ports[].port']],
  ['formats', 'app-spec-v2', ['app-spec-v2']],
  ['formats', 'context > Task > spec > retries', ['Task', 'spec.retries']],
  ['routes', 'GET /apps', ['GET /apps']],
  ['routes', 'GET /apps > query q', ['GET /apps', 'q']],
  ['routes', 'LoopHealth (out) > status', ['LoopHealth', 'status']],
])('a changeset names the %s entry %s as users do', (record, path, names) => {
  expect(namesOf(record, path.split(SEPARATOR))).toEqual(names);
});
