// Settings of deploys.
import { duration, text } from './definition.ts'

export const deploySettings = {
  deploy_repository: text('A git repository with a branch for each environment, in place of environmentpath.', 'URL'),
  deploy_timeout: duration('How long a deploy waits for git, for config_version, or for another deploy.', '5m'),
}
