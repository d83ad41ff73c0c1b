// The names of all of Puppet's settings. One that we do not act on is ignored with a warning; any other name is a slip.

const switches = `allow_duplicate_certs allow_pson_serialization always_retry_plugins autoflush daemonize default_schedules
  disable_i18n disable_per_environment_manifest document_all evaltrace exclude_unchanged_resources freeze_main genconfig
  genmanifest graph http_debug ignore_plugin_errors ignoremissingtypes ignoreschedules ldapssl ldaptls location_trusted
  manage_internal_file_permissions merge_dependency_warnings mkusers onetime pluginsync preprocess_deferred profile
  puppet_trace report report_include_system_store resubmit_facts rich_data settings_catalog splay static_catalogs
  storeconfigs strict_environment_mode summarize tasks use_cached_catalog use_last_environment use_srv_records
  usecacheonfailure versioned_environment_dirs write_catalog_summary`

const valued = `agent_catalog_run_lockfile agent_disabled_lockfile autosign binder_config bucketdir ca_fingerprint ca_name
  ca_port ca_refresh_interval ca_server ca_ttl cacert cacrl cadir cakey capub catalog_cache_terminus catalog_terminus
  cert_inventory certdir certificate_revocation ciphers classfile client_datadir clientyamldir config_file_name
  config_version crl_refresh_interval csr_attributes csrdir default_file_terminus deviceconfdir deviceconfig devicedir
  diff diff_args digest_algorithm disable_warnings dns_alt_names environment_data_provider environment_timeout
  fact_name_length_soft_limit fact_value_length_soft_limit factpath facts_terminus fileserverconfig filetimeout
  forge_authorization graphdir group hostcert hostcert_renewal_interval hostcrl hostcsr hostprivkey hostpubkey
  http_connect_timeout http_extra_headers http_keepalive_timeout http_proxy_host http_proxy_password http_proxy_port
  http_proxy_user http_read_timeout http_user_agent key_type keylength lastrunfile lastrunreport ldapattrs ldapbase
  ldapclassattrs ldapparentattr ldappassword ldapport ldapserver ldapstackedattrs ldapstring ldapuser libdir localcacert
  localedest localesource logdest logdir manifest masterport max_deprecations max_errors max_warnings maximum_uid
  maxwaitforcert maxwaitforlock module_groups module_repository module_working_dir named_curve no_proxy
  node_cache_terminus node_name_fact number_of_facts_soft_limit passfile path payload_soft_limit pidfile plugindest
  pluginfactdest pluginfactsource pluginsignore pluginsource postrun_command preferred_serialization_format
  prerun_command preview_outputdir priority privatedir privatekeydir publicdir publickeydir puppetdlog report_port
  report_server reportdir reports reporturl requestdir resourcefile route_file rundir runinterval runtimeout serial
  server server_datadir server_list serverport signeddir sourceaddress splaylimit srv_domain ssl_client_header
  ssl_client_verify_header ssl_lockfile ssl_trust_store statefile statettl storeconfigs_backend
  supported_checksum_types syslogfacility top_level_facts_soft_limit transactionstorefile trusted_external_command
  trusted_oid_mapping_file user waitforcert waitforlock yamldir`

const namesIn = (text: string): string[] => text.split(/\s+/)

export function puppetSettingKind(name: string): 'switch' | 'valued' | undefined {
  return namesIn(switches).includes(name) ? 'switch' : namesIn(valued).includes(name) ? 'valued' : undefined
}
