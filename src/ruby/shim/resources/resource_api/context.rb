# frozen_string_literal: true

module Puppet
  module ResourceApi
    # What a provider is handed with each call: its type, and ways to log and to fail.
    class BaseContext
      attr_reader :type, :failures

      def initialize(definition)
        @type = definition.is_a?(Hash) ? TypeDefinition.new(definition) : definition
        @failures = []
      end

      def failed?
        !failures.empty?
      end

      def feature_support?(feature)
        type.feature?(feature)
      end

      %i[device transport].each do |remote|
        define_method(remote) do
          raise Puppet::Error, "#{type.name} is for remote devices, which bunraku does not manage"
        end
      end

      # Each takes a message, or titles and a message.
      %i[debug info notice warning err].each do |level|
        define_method(level) { |*titles, message| say(level, message, titles.first || @titles) }
      end

      # An error in one of these blocks fails the resource once `set` has returned.
      %i[creating updating deleting failing].each do |action|
        define_method(action) { |titles, message: action.capitalize, &block| during(titles, message, &block) }
      end

      def processing(title, _current, _wanted, message: 'Processing', &block)
        during(title, message, &block)
      end

      %i[created updated deleted].each do |action|
        define_method(action) { |titles, message: action.capitalize| say(:notice, message, titles) }
      end

      def processed(title, current, wanted)
        say(:notice, "Processed from #{current.inspect} to #{wanted.inspect}", title)
      end

      def attribute_changed(title, attribute, current, wanted, message: nil)
        change = [current, wanted].map { |value| Bunraku::Resources::Display.nested(value) }.join(' to ')
        say(:notice, ["#{attribute} changed #{change}", *message].join(': '), title)
      end

      def failed(titles, message: 'it failed')
        failures << [*("#{titles}: " if titles.is_a?(Array)), message].join
      end

      def log_exception(exception, message: 'Error', trace: false)
        err(["#{message}: #{exception.message}", *(exception.backtrace if trace)].join("\n"))
      end

      private

      def say(level, message, titles)
        titles = titles.is_a?(Hash) ? titles.values : [*titles]
        Puppet.send_log(level, message, "#{type.name.capitalize}#{"[#{titles.join(', ')}]" unless titles.empty?}")
      end

      def during(titles, message)
        outer = @titles
        @titles = titles
        yield
      rescue StandardError => e
        failures << "#{message} failed: #{e.message}"
      ensure
        @titles = outer
      end
    end

    PuppetContext = BaseContext
  end
end
