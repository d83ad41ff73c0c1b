# frozen_string_literal: true

# The core service providers, as the parents of modules' own. A service that names none of those never comes here.
# rubocop:disable Lint/BooleanSymbol -- the type compares with these symbols
service = Puppet::Type.type(:service)

service.provide(:service) do
  def self.instances
    []
  end

  def restart
    return service_command(:restart) if @resource[:restart] || restartcmd

    stop
    start
  end

  def restartcmd; end

  # Runs the resource's own command for an action if it has one, and otherwise the provider's.
  def service_command(action, must_succeed = true, *) # rubocop:disable Style/OptionalBooleanParameter
    service_execute(action, @resource[action] ? [@resource[action]] : send("#{action}cmd"), must_succeed)
  end

  def service_execute(action, command, must_succeed = true, *) # rubocop:disable Style/OptionalBooleanParameter
    execute(command, failonfail: must_succeed, override_locale: false, combine: true)
  rescue Puppet::ExecutionFailure => e
    raise Puppet::Error, "Could not #{action} #{@resource.ref}: #{e.message}"
  end
  alias_method :ucommand, :service_command
  alias_method :texecute, :service_execute
end

service.provide(:base, parent: :service) do
  def statuscmd; end
  def stopcmd; end

  def startcmd
    @resource[:binary] or raise Puppet::Error, 'This service needs a start command or a binary'
  end

  def status
    running = @resource[:status] || statuscmd ? service_command(:status, false).exitstatus&.zero? : getpid
    running ? :running : :stopped
  end

  def start
    service_command(:start)
  end

  def stop
    return service_command(:stop) if @resource[:stop] || stopcmd

    pid = getpid
    Process.kill(:TERM, pid.to_i) if pid
  end

  def getpid
    execute(%w[ps -ef]).scrub.lines.grep(Regexp.new(@resource[:pattern])).first&.split&.at(1)
  end
end

service.provide(:init, parent: :base) do
  def self.defpath
    '/etc/init.d'
  end

  def initscript
    folders = [*@resource[:path]].flat_map { |path| path.split(':') } + [*self.class.defpath]
    folders.product([name, "#{name}.sh"]).map { |parts| File.join(parts) }.find { |file| File.exist?(file) } or
      raise Puppet::Error, "There is no init script for '#{name}'"
  end

  %i[start stop].each { |action| define_method("#{action}cmd") { [initscript, action] } }

  def restartcmd
    [initscript, :restart] if @resource[:hasrestart] == :true
  end

  def statuscmd
    [initscript, :status] if @resource[:hasstatus] == :true
  end
end

service.provide(:debian, parent: :init) do
  commands update_rc: '/usr/sbin/update-rc.d'
  defaultfor 'os.family' => 'Debian'

  def enabled?
    Dir.glob("/etc/rc[S2-5].d/S[0-9][0-9]#{name}").empty? ? :false : :true
  end

  def enable
    update_rc(name, 'defaults')
    update_rc(name, 'enable')
  end

  def disable
    update_rc(name, 'disable')
  end
end

service.provide(:redhat, parent: :init) do
  commands chkconfig: '/sbin/chkconfig'
  defaultfor 'os.family' => 'RedHat'

  def enabled?
    execute([command(:chkconfig), name], failonfail: false).exitstatus&.zero? ? :true : :false
  end

  def enable
    chkconfig(name, 'on')
  end

  def disable
    chkconfig(name, 'off')
  end
end

service.provide(:systemd, parent: :base) do
  commands systemctl: 'systemctl'
  confine exists: '/run/systemd/system'
  # Two conditions, so that it outranks the family's own provider.
  defaultfor kernel: 'Linux', feature: :posix

  { start: 'start', stop: 'stop', restart: 'restart', status: 'is-active' }.each do |action, verb|
    define_method("#{action}cmd") { [command(:systemctl), verb, '--', name] }
  end

  def enabled?
    answer = execute([command(:systemctl), 'is-enabled', '--', name], failonfail: false)
    return :mask if answer.strip == 'masked' && @resource[:enable] == :mask

    answer.exitstatus&.zero? ? :true : :false
  end

  def enable
    systemctl('unmask', '--', name)
    systemctl('enable', '--', name)
  end

  %w[disable mask].each { |verb| define_method(verb) { systemctl(verb, '--', name) } }
end
# rubocop:enable Lint/BooleanSymbol
