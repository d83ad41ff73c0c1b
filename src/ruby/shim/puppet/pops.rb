# frozen_string_literal: true

module Puppet
  # The values and types of the Puppet language, as Ruby code sees them.
  module Pops
    # Types, and the classes of the values that Ruby has none for.
    module Types
      autoload :PSensitiveType, "#{__dir__}/pops/sensitive.rb"
      autoload :PBinaryType, "#{__dir__}/pops/binary.rb"
    end
  end
end
