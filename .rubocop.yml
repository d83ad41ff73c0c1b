AllCops:
  TargetRubyVersion: 2.7
  NewCops: enable
  SuggestExtensions: false
  Exclude:
    - 'node_modules/**/*'
    - 'dist/**/*'

Layout/LineLength:
  Max: 120

Metrics/AbcSize:
  Max: 35
Metrics/ClassLength:
  Max: 250
Metrics/ModuleLength:
  Max: 250
Metrics/MethodLength:
  Max: 25
Metrics/CyclomaticComplexity:
  Max: 14
Metrics/PerceivedComplexity:
  Max: 14

# The names of the shim's methods are dictated by the APIs that modules call.
Naming/AccessorMethodName:
  Enabled: false
Naming/PredicateName:
  Enabled: false
