# Everything is written below this folder, so the example is safe to apply anywhere, as any user.
# The fact `scratch` moves it: FACTER_scratch=/some/folder.
$root = $facts['scratch'].lest || { module_directory('profile').regsubst('(/[^/]+){4}\z', '/scratch') }

$role = lookup('role', String[1])

node default {
  include "role::${role}"
}
