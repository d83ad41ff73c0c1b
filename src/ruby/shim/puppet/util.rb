# frozen_string_literal: true

module Puppet
  # Helpers that modules call, and that types and providers mix in.
  module Util
    {
      Feature: 'feature', Json: 'json', Log: 'log', Package: 'package', Platform: 'platform', Yaml: 'yaml'
    }.each { |name, file| autoload name, "#{__dir__}/util/#{file}.rb" }

    WINDOWS_ROOT = %r{\A(?:[a-z]:[\\/]|[\\/]{2}[^\\/]+[\\/][^\\/]+)}i.freeze

    module_function

    def get_env(name, _mode = nil)
      ENV.fetch(name, nil)
    end

    def set_env(name, value = nil, _mode = nil)
      ENV[name] = value
    end

    def get_environment(_mode = nil)
      ENV.to_h
    end

    def absolute_path?(path, platform = nil)
      platform == :windows ? path.to_s.match?(WINDOWS_ROOT) : path.to_s.start_with?('/')
    end

    def which(program)
      folders = ENV.fetch('PATH', '').split(':').reject(&:empty?)
      candidates = absolute_path?(program) ? [program] : folders.map { |folder| File.expand_path(program, folder) }
      candidates.find { |file| File.file?(file) && File.executable?(file) }
    end

    def withenv(variables, _mode = nil)
      saved = ENV.to_h
      variables.each { |name, value| ENV[name.to_s] = value }
      yield
    ensure
      ENV.replace(saved)
    end

    def withumask(mask)
      saved = File.umask(mask)
      yield
    ensure
      File.umask(saved)
    end

    def uid(user)
      user.to_s.match?(/\A\d+\z/) ? Etc.getpwuid(user.to_i).uid : Etc.getpwnam(user.to_s).uid
    rescue ArgumentError
      nil
    end

    def gid(group)
      group.to_s.match?(/\A\d+\z/) ? Etc.getgrgid(group.to_i).gid : Etc.getgrnam(group.to_s).gid
    rescue ArgumentError
      nil
    end

    def path_to_uri(path)
      URI::Generic.build(scheme: 'file', path: uri_encode(path)) if path
    end

    def uri_to_path(uri)
      uri_unescape(uri.path) if uri.is_a?(URI)
    end

    def uri_encode(text, _options = {})
      text.gsub(%r{[^\w\-.~!$&'()*+,;=:@/?]}) { |letter| letter.bytes.map { |byte| format('%%%02X', byte) }.join }
    end

    def uri_query_encode(text)
      URI.encode_www_form_component(text).gsub('+', '%20') if text
    end

    def uri_unescape(text)
      text.b.gsub(/%\h\h/) { |escape| escape[1, 2].hex.chr }.force_encoding('UTF-8')
    end

    def deterministic_rand_int(seed, max)
      Random.new(seed).rand(max)
    end

    def deterministic_rand(seed, max)
      deterministic_rand_int(seed, max).to_s
    end

    def symbolizehash(hash)
      hash.transform_keys { |key| key.respond_to?(:to_sym) ? key.to_sym : key }
    end

    def thinmark
      start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
      yield
      Process.clock_gettime(Process::CLOCK_MONOTONIC) - start
    end

    # Yields a temporary file that then takes the place of `path`, keeping the owner and mode of what was there.
    def replace_file(path, default_mode, **_options)
      before = File.stat(path) if File.exist?(path)
      default_mode = default_mode.to_i(8) if default_mode.is_a?(String)
      Tempfile.create(".#{File.basename(path)}", File.dirname(path)) do |file|
        file.chown(before.uid, before.gid) if before && Process.euid.zero?
        file.chmod(before ? before.mode & 0o7777 : default_mode || 0o644)
        yield file
        file.fsync unless file.closed?
        File.rename(file.path, path)
      end
      path
    end
  end
end
