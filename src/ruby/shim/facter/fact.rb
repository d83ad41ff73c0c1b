# frozen_string_literal: true

module Facter
  module Util
    # One fact, and the ways of finding its value.
    class Fact
      attr_reader :name

      def initialize(name, _options = {})
        @name = name.to_s.downcase.to_sym
        @resolutions = []
        @values = {}.compare_by_identity
      end

      def add(options = {}, &block)
        define_resolution(options[:name], options, &block)
      end

      def define_resolution(label, options = {}, &block)
        found = resolution(label) || (options[:type] == :aggregate ? Core::Aggregate : Resolution).new(label, self)
        found.options(options)
        found.instance_eval(&block) if block
        @resolutions |= [found]
        found
      rescue StandardError => e
        complain(e)
      end

      def resolution(label)
        @resolutions.find { |candidate| candidate.name == label } if label
      end

      def value
        Facter.value(name)
      end

      # The first value that its resolutions give, from the heaviest down to `lightest`. A failure gives none.
      def resolve(lightest)
        raise 'it depends on its own value' if @resolving

        begin
          @resolving = true
          candidates(lightest).each do |candidate|
            found = value_of(candidate)
            return found unless found.nil?
          end
          nil
        rescue StandardError, ScriptError, SystemExit, SystemStackError => e
          @failed = true
          complain(e)
        ensure
          @resolving = false
        end
      end

      def resolving?
        @resolving
      end

      # From now on Ruby code reads the fact afresh. The manifests have had their value already.
      def flush
        @resolutions.each(&:flush)
        @values.clear
        @failed = false
        @flushed = !@resolutions.empty?
      end

      def flushed?
        @flushed && !@resolving
      end

      private

      def candidates(lightest)
        return [] if @failed

        heavy = @resolutions.select { |candidate| lightest.nil? || candidate.weight >= lightest }
        heavy.sort_by.with_index { |candidate, index| [-candidate.weight, index] }
      end

      def value_of(candidate)
        @values.fetch(candidate) { @values[candidate] = (plain(candidate.value) if candidate.suitable?) }
      end

      def plain(data)
        case data
        when nil, true, false, Integer, Float then data
        when String, Symbol then text(data.to_s)
        when Array then data.map { |element| plain(element) }
        when Hash then data.to_h { |key, element| [plain(key), plain(element)] }
        when Time then data.strftime(data.utc? ? '%FT%TZ' : '%FT%T%:z')
        when Date then data.iso8601
        else raise "its value is a #{data.class}, which is not plain data"
        end
      end

      def text(string)
        utf8 = string.encoding == Encoding::BINARY ? string.dup.force_encoding('UTF-8') : string.encode('UTF-8')
        utf8.valid_encoding? ? utf8 : raise('its value is not valid UTF-8')
      end

      def complain(error)
        Facter.log_exception(error, "The custom fact '#{name}' failed: #{Bunraku::Faults.describe(error).first}")
        nil
      end
    end
  end
end
