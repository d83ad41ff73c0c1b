# frozen_string_literal: true

# Notes what is asked of it in its `journal`, and goes wrong at the step that `breaks` names.
Puppet::Type.newtype(:widget) do # rubocop:disable Metrics/BlockLength
  feature :glossy, 'It can polish.', methods: [:polish]
  ensurable
  newparam(:name)
  %i[journal breaks after].each { |name| newparam(name) }

  newproperty(:size) do
    newvalues(/\A\d+\z/)
    munge { |size| Integer(size) }
  end

  newproperty(:shine, required_features: :glossy)

  newproperty(:labels, array_matching: :all) do
    def insync?(current)
      super || (should == ['sized'] && File.read(resource[:journal]).include?('size'))
    end
  end

  newproperty(:colour) do
    newvalues(:red, :green, /\A#\h+\z/)
    aliasvalue(:crimson, :red)
  end

  validate { raise ArgumentError, 'a green widget has no size' if self[:colour] == :green && self[:size] }
  autorequire(:widget) { self[:after] }

  def note(step, *details)
    File.write(self[:journal], "#{[step, name, *details].join(' ')}\n", mode: 'a')
    Process.kill(:KILL, Process.pid) if self[:breaks] == "#{step} fatally"
    raise "it broke with #{details.join}" if self[:breaks] == step
  end

  def refresh
    note('refresh')
  end

  def pre_run_check
    raise 'it is not ready' if self[:breaks] == 'check'
  end
end
