import type { Settings } from '../../config/settings';
import type { GitHosts } from '../../gitHosts/GitHosts';
import type { ImageRegistries } from '../../registries/ImageRegistries';
import type { SourceReader } from '../../sources/SourceReader';
import type { EngineServices } from '../EngineServices';
import type { Promoter } from '../promotion/Promoter';
import type { ManifestServices } from './manifests/types';
import type { OwnCommits } from './ownCommits';

export interface ReleasesServices
  extends
    Pick<
      EngineServices,
      'store' | 'pipelines' | 'registries' | 'clock' | 'wake'
    >,
    ManifestServices {
  settings: Pick<Settings, 'limits' | 'manifests' | 'allowedSources'>;
  imageRegistries: ImageRegistries;
  gitHosts: GitHosts;
  reader: SourceReader;
  ownCommits: OwnCommits;
  promoter: Promoter;
}
