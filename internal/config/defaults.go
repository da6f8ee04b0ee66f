package config

import "pinch/internal/value"

// Defaults returns Salt's default settings, with Pinch's own, before root_dir is applied.
func Defaults() *Config {
	opts := activeDefaults()
	opts.Update(inertDefaults())
	return &Config{opts: opts}
}

// activeDefaults are the settings that have a meaning to Pinch. Each default also gives the setting's type.
func activeDefaults() *value.Dict {
	list, dict := value.ListOf, value.DictOf
	opts := dict(
		"acceptance_wait_time", 10, "acceptance_wait_time_max", 0, "always_verify_signature", false,
		"append_minionid_config_dirs", list(), "auth_retries", 0, "auth_safemode", false, "auth_timeout", 5,
		"auth_tries", 7, "autoload_dynamic_modules", true, "backup_mode", "", "beacons_before_connect", false,
		"disable_returners", list(),
		"cache_jobs", false, "clean_dynamic_modules", true, "decrypt_pillar", list(),
		"decrypt_pillar_default", "gpg", "decrypt_pillar_delimiter", ":", "decrypt_pillar_renderers", list("gpg"),
		"default_include", "minion.d/*.conf", "default_top", "base", "disable_modules", list(),
		"disabled_requisites", list(), "discovery", false, "enable_fqdns_grains", false, "enable_gpu_grains", true,
		"enable_legacy_startup_events", true, "encryption_algorithm", "OAEP-SHA1", "engines", list(),
		"env_order", list(), "ext_job_cache", "", "extmod_blacklist", dict(), "extmod_whitelist", dict(),
		"failhard", false, "file_buffer_size", 262144, "file_client", "remote", "file_ignore_glob", list(),
		"file_ignore_regex", list(), "fileserver_backend", list("roots"), "fileserver_followsymlinks", true,
		"fileserver_ignoresymlinks", false, "fips_mode", false, "global_state_conditions", nil,
		"gpg_decrypt_must_succeed", true, "grains", dict(), "grains_blacklist", list(), "grains_cache", false,
		"grains_cache_expiration", 300, "grains_deep_merge", false, "grains_refresh_every", 0,
		"hash_type", "sha256", "http_connect_timeout", 20.0, "http_max_body", 107374182400,
		"http_request_timeout", 3600.0, "id", "", "id_function", dict(), "ipv6", nil, "keysize", 2048,
		"local", false, "lock_saltenv", false, "log_datefmt", "%H:%M:%S",
		"log_datefmt_logfile", "%Y-%m-%d %H:%M:%S", "log_fmt_console", "[%(levelname)-8s] %(message)s",
		"log_fmt_jid", "[JID: %(jid)s]",
		"log_fmt_logfile", "%(asctime)s,%(msecs)03d [%(name)-17s:%(lineno)-4d][%(levelname)-8s][%(process)d] %(message)s",
		"log_fmt_minion_id", "[%(minion_id)s]", "log_granular_levels", dict(), "log_level", "warning",
		"log_level_logfile", nil, "log_rotate_backup_count", 0, "log_rotate_max_bytes", 0, "loop_interval", 1,
		"master", "salt", "master_alive_interval", 0, "master_failback", false, "master_failback_interval", 0,
		"master_finger", "", "master_port", 4506, "master_shuffle", false, "master_sign_key_name", "master_sign",
		"master_tops_first", false, "master_type", "str", "master_uri_format", "default", "max_event_size", 1048576,
		"mine_enabled", true, "mine_interval", 60, "mine_return_job", false, "minion_id_caching", true,
		"minion_id_lowercase", false, "minion_id_remove_domain", false, "minion_jid_queue_hwm", 100,
		"minion_restart_command", list(), "minion_sign_messages", false, "modules_max_memory", -1,
		"multifunc_ordered", false, "on_demand_ext_pillar", list("libvirt", "virtkey"), "open_mode", false,
		"permissive_pki_access", false, "pillar_includes_override_sls", false, "pillar_merge_lists", false,
		"pillar_opts", false, "pillar_source_merging_strategy", "smart", "pillarenv", nil,
		"pillarenv_from_saltenv", false, "ping_interval", 0, "process_count_max", -1, "providers", dict(),
		"proxy_host", "", "proxy_password", "", "proxy_port", 0, "proxy_username", "", "random_master", false,
		"random_reauth_delay", 10, "random_startup_delay", 0, "recon_default", 1000, "recon_max", 10000,
		"recon_randomize", true, "rejected_retry", false, "renderer", "jinja|yaml", "renderer_blacklist", list(),
		"renderer_whitelist", list(), "request_channel_timeout", 60, "request_channel_tries", 3,
		"resolve_dns_fallback", true, "retry_dns", 30, "retry_dns_count", nil, "return_retry_timer", 5,
		"return_retry_timer_max", 10, "return_retry_tries", 3, "saltenv", nil, "schedule", dict(),
		"scheduler_before_connect", false, "sign_pub_messages", false, "signing_algorithm", "PKCS1v15-SHA1",
		"sls_list", list(), "snapper_states", false, "source_address", "", "source_interface_name", "",
		"source_publish_port", 0, "source_ret_port", 0, "start_event_grains", list(), "startup_states", "",
		"state_aggregate", false, "state_auto_order", true, "state_events", false, "state_max_parallel", 0,
		"state_output", "full", "state_output_diff", false, "state_output_profile", true, "state_queue", false,
		"state_top", "top.sls", "state_top_saltenv", nil, "state_verbose", true, "sudo_user", "",
		"tcp_keepalive", true, "tcp_keepalive_cnt", -1, "tcp_keepalive_idle", 300, "tcp_keepalive_intvl", -1,
		"test", false, "top_file", "", "top_file_merging_strategy", "merge", "transport", "zeromq",
		"unique_jid", false, "use_master_when_local", false, "use_os_truststore", false, "verify_env", true,
		"verify_master_pubkey_sign", false, "whitelist_modules", list(), "zmq_filtering", false,
	)
	opts.Update(ownDefaults())
	opts.Update(platformDefaults())
	return opts
}

// ownDefaults are of the settings that Salt does not have.
func ownDefaults() *value.Dict {
	return value.DictOf(
		"pillar_mask_output", false, "requisite_semantics", "pinch", "metrics_address", "",
		"python_interpreter", "python3", "python_timeout", 60*60, "python_load_timeout", 30, "python_fallback", false,
		"allow_unsigned_master", false,
		"beacon_timeout", 120, "returner_timeout", 60,
		"return_spool_max_bytes", 256<<20, "return_spool_max_age", 7*24*60*60,
	)
}

// inertDefaults are only there for templates to read.
func inertDefaults() *value.Dict {
	list, dict := value.ListOf, value.DictOf
	return dict(
		"auto_accept", true, "autosign_timeout", 120, "cache", "localfs", "cache_sreqs", true,
		"cluster_mode", false, "cmd_safe", true, "cython_enable", false, "disable_aes_with_tls", false,
		"enable_zip_modules", false, "event_match_type", "startswith",
		"features", dict(), "file_recv", false, "file_recv_max_size", 100, "git_pillar_base", "master",
		"git_pillar_branch", "master", "git_pillar_depth", 1, "git_pillar_disable_saltenv_mapping", false,
		"git_pillar_env", "", "git_pillar_fallback", "", "git_pillar_global_lock", true,
		"git_pillar_includes", true, "git_pillar_insecure_auth", false, "git_pillar_passphrase", "",
		"git_pillar_password", "", "git_pillar_privkey", "", "git_pillar_proxy", "", "git_pillar_pubkey", "",
		"git_pillar_ref_types", list("branch", "tag", "sha"),
		"git_pillar_refspecs", list("+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*"),
		"git_pillar_root", "", "git_pillar_ssl_verify", true, "git_pillar_update_interval", 60,
		"git_pillar_user", "", "gitfs_base", "master", "gitfs_depth", 1, "gitfs_disable_saltenv_mapping", false,
		"gitfs_fallback", "", "gitfs_global_lock", true, "gitfs_insecure_auth", false, "gitfs_mountpoint", "",
		"gitfs_passphrase", "", "gitfs_password", "", "gitfs_privkey", "", "gitfs_proxy", "", "gitfs_pubkey", "",
		"gitfs_ref_types", list("branch", "tag", "sha"),
		"gitfs_refspecs", list("+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*"),
		"gitfs_remotes", list(), "gitfs_root", "", "gitfs_saltenv", list(), "gitfs_saltenv_blacklist", list(),
		"gitfs_saltenv_whitelist", list(), "gitfs_ssl_verify", true, "gitfs_update_interval", 60, "gitfs_user", "",
		"gpg_cache", false, "gpg_cache_backend", "disk", "gpg_cache_ttl", 86400, "grains_dirs", list(),
		"hgfs_update_interval", 60, "interface", "0.0.0.0", "ipc_write_buffer", 0,
		"keys.cache_driver", "localfs_key", "metrics", dict("enabled", false), "minionfs_update_interval", 60,
		"module_dirs", list(), "multiprocessing", true, "optimization_order", list(0, 1, 2),
		"outputter_dirs", list(), "password", nil, "pillar.cache_driver", nil, "pillar_cache", false,
		"pillar_cache_backend", "disk", "pillar_cache_ttl", 3600, "pub_ret", true, "publisher_acl", dict(),
		"publisher_acl_blacklist", dict(), "range_server", "range:80", "reactor_niceness", nil,
		"reactor_refresh_interval", 60, "reactor_worker_hwm", 10000, "reactor_worker_threads", 10,
		"render_dirs", list(), "resource_pillar_key", "resources", "restart_on_error", false,
		"returner_dirs", list(), "roots_update_interval", 60, "s3fs_update_interval", 60,
		"salt_cp_chunk_size", 65536, "snapper_states_config", "root", "sock_pool_size", 1, "ssh_merge_pillar", true,
		"ssl", nil, "states_dirs", list(), "svnfs_update_interval", 60, "syndic_finger", "", "syndic_retries", 3,
		"tcp_authentication_retries", 5, "tcp_pub_port", 4510, "tcp_pull_port", 4511, "tcp_reconnect_backoff", 1,
		"thorium_interval", 0.5, "thorium_top", "top.sls", "thoriumenv", nil, "tracing", dict("enabled", false),
		"update_restart_services", list(), "update_url", false, "username", nil, "utils_dirs", list(),
		"winrepo_branch", "master", "winrepo_cache_expire_max", 604800, "winrepo_cache_expire_min", 1800,
		"winrepo_cachefile", "winrepo.p", "winrepo_depth", 1, "winrepo_fallback", "",
		"winrepo_insecure_auth", false, "winrepo_passphrase", "", "winrepo_password", "", "winrepo_privkey", "",
		"winrepo_proxy", "", "winrepo_pubkey", "",
		"winrepo_refspecs", list("+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*"),
		"winrepo_remotes", list("https://github.com/saltstack/salt-winrepo.git"),
		"winrepo_remotes_ng", list("https://github.com/saltstack/salt-winrepo-ng.git"),
		"winrepo_source_dir", "salt://win/repo-ng/", "winrepo_ssl_verify", true, "winrepo_user", "",
		"zmq_monitor", false,
	)
}
