# frozen_string_literal: true

# The attributes of `file` that modules use as the parents of their own.
Puppet::Type.type(:file).class_eval do
  newproperty(:owner)
  newproperty(:group)

  newproperty(:mode) do
    validate do |mode|
      raise ArgumentError, "A mode is a string such as '0644', not #{mode.inspect}" unless mode.is_a?(String)
      next if mode.match?(/\A(?:[0-7]{1,4}|[ugoa]*(?:[-+=][rwxXstugo]*)+(?:,[ugoa]*(?:[-+=][rwxXstugo]*)+)*)\z/)

      raise ArgumentError, "#{mode.inspect} is neither an octal nor a symbolic mode"
    end

    munge { |mode| mode.match?(/\A\d+\z/) ? mode.rjust(4, '0') : mode }
  end
end
