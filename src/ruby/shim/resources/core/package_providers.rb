# frozen_string_literal: true

# The system package providers, as module code reads them or builds on them. A package that names no module's provider
# never comes here.
package = Puppet::Type.type(:package)

package.provide(:dpkg, parent: Puppet::Provider::Package) do
  commands dpkg: 'dpkg', dpkgquery: 'dpkg-query'

  def self.instances
    dpkgquery('-W', '--showformat', '${db:Status-Status} ${Package} ${Version}\n').lines.filter_map do |line|
      status, name, version = line.split
      new(name: name, ensure: status == 'installed' ? version : :absent, provider: self.name) if version
    end
  end

  def query
    self.class.instances.find { |found| found.name == name }&.properties || { name: name, ensure: :purged }
  end

  def install
    dpkg('-i', @resource[:source] || raise(Puppet::Error, 'dpkg needs a source'))
  end

  def uninstall
    dpkg('-r', name)
  end

  def purge
    dpkg('--purge', name)
  end
end

package.provide(:apt, parent: :dpkg, source: :dpkg) do
  has_feature :versionable, :install_options
  commands aptcache: 'apt-cache'
  has_command(:aptget, 'apt-get') { environment(DEBIAN_FRONTEND: 'noninteractive') }
  defaultfor 'os.family' => 'Debian'

  def install
    version = @resource[:ensure]
    keep = "DPkg::Options::=--force-conf#{@resource[:configfiles] == :keep ? 'old' : 'new'}"
    aptget('-q', '-y', '-o', keep, *join_options(@resource[:install_options]), 'install',
           version.is_a?(String) ? "#{name}=#{version}" : name)
  end

  def update
    install
  end

  def latest
    aptcache('policy', name)[/Candidate:\s+(\S+)/, 1]
  end

  def uninstall
    aptget('-q', '-y', 'remove', name)
  end

  def purge
    aptget('-q', '-y', 'remove', '--purge', name)
  end
end

package.provide(:rpm, parent: Puppet::Provider::Package) do
  commands rpm: 'rpm'

  def self.instances
    rpm('-qa', '--qf', '%{NAME} %{VERSION}-%{RELEASE}\n').lines.map do |line| # rubocop:disable Style/FormatStringToken
      name, version = line.split
      new(name: name, ensure: version, provider: self.name)
    end
  end

  def query
    self.class.instances.find { |found| found.name == name }&.properties
  end

  def install
    rpm('-U', @resource[:source] || raise(Puppet::Error, 'rpm needs a source'))
  end

  def uninstall
    rpm('-e', name)
  end
end

package.provide(:yum, parent: :rpm, source: :rpm) do
  has_feature :versionable, :install_options
  commands cmd: 'yum'
  defaultfor 'os.family' => 'RedHat'

  def install
    version = @resource[:ensure]
    cmd('-y', *join_options(@resource[:install_options]), 'install',
        version.is_a?(String) ? "#{name}-#{version}" : name)
  end

  def uninstall
    cmd('-y', 'remove', name)
  end
end

package.provide(:dnf, parent: :yum, source: :rpm) do
  has_feature :versionable, :install_options
  commands cmd: 'dnf'
  defaultfor 'os.family' => 'RedHat'
end
