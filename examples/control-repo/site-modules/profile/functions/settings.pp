# @summary Writes a hash as lines of `name = value`.
function profile::settings(Hash[String[1], ScalarData] $settings) >> String {
  $settings.map |$name, $value| { "${name} = ${value}\n" }.join
}
