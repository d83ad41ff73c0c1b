# Everything is written below scratch/ in this repo, so the example is safe to apply as any user.
# The fact `scratch` moves it: FACTER_scratch=/some/folder.
$root = $facts['scratch'].lest || { module_directory('profile').regsubst('site-modules/profile\z', 'scratch') }

# A real site would take the role from the certificate, or from a classifier.
$role = 'web'

node default {
  include "role::${role}"
}
