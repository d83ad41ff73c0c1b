# frozen_string_literal: true

module Puppet
  module Pops
    module Serialization
      # Any value as plain data, with tagged hashes for what JSON lacks.
      module ToDataConverter
        def self.convert(value, options = {})
          Bunraku::Bridge.call('value.to_data', value, options.fetch(:rich_data, true))
        end
      end

      # The reverse.
      module FromDataConverter
        def self.convert(data, _options = {})
          Bunraku::Bridge.call('value.from_data', data)
        end
      end
    end
  end
end
