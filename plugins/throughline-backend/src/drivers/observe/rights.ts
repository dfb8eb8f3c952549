import { FOLLOW, rights } from '../../model/rights';

export const OBSERVE_RIGHTS = [
  ...rights(['get'], ['namespaces'], {
    otherwise: "a check may run in Keptn's operator too",
  }),
  ...rights(FOLLOW, ['namespaces'], {
    clusterWide: true,
    otherwise: 'no pods can be held',
  }),
  ...rights(
    FOLLOW,
    [
      ...[
        'apps',
        'appcontexts',
        'taskdefinitions',
        'evaluationdefinitions',
      ].map(kind => `keptn${kind}.lifecycle.keptn.sh`),
      'keptnmetrics.metrics.keptn.sh',
      'keptnmetricsproviders.metrics.keptn.sh',
    ],
    { otherwise: "Keptn's resources of that kind are not read" },
  ),
];
