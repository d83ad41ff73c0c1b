# frozen_string_literal: true

class Hiera
  # The helpers with which a backend walks the hierarchy, interpolates and merges.
  module Backend
    class << self
      def datadir(backend, scope)
        parse_string(Config[backend.to_sym]&.[](:datadir), scope)
      end

      def datafile(backend, scope, source, extension)
        datafile_in(datadir(backend, scope), source, extension)
      end

      def datafile_in(folder, source, extension)
        file = File.join(folder, "#{source}.#{extension}")
        file if File.exist?(file)
      end

      # A level is left out where an unset variable leaves a hole in its path.
      def datasources(scope, on_top = nil, hierarchy = nil)
        [on_top, hierarchy || Config[:hierarchy]].flatten.compact.each do |level|
          source = parse_string(level, scope)
          yield source unless source.empty? || source.split('/', -1).include?('')
        end
      end

      def datasourcefiles(backend, scope, extension, on_top = nil, hierarchy = nil)
        datasources(scope, on_top, hierarchy) do |source|
          file = datafile(backend, scope, source, extension)
          yield source, file if file
        end
      end

      def parse_string(text, scope, extra = {}, _context = nil)
        return text unless text.is_a?(String) && text.include?('%{')

        filled = text.gsub(/%\{([^}]*)\}/) do |whole|
          name = Regexp.last_match(1)
          extra&.key?(name) && !scope.include?(name) ? extra[name].to_s : whole
        end
        scope.context.interpolate(filled)
      end

      def parse_answer(data, scope, extra = {}, _context = nil)
        case data
        when Hash then data.to_h { |key, value| [parse_string(key, scope, extra), parse_answer(value, scope, extra)] }
        when Array then data.map { |element| parse_answer(element, scope, extra) }
        else parse_string(data, scope, extra)
        end
      end

      def resolve_answer(answer, resolution)
        resolution == :array ? [answer].flatten.uniq.compact : answer
      end

      # `high` is what the levels above have given so far.
      def merge_answer(low, high, resolution = nil)
        options = resolution.is_a?(Hash) ? resolution : configured_merge
        behavior = options[:behavior].to_s
        return low.merge(high) unless %w[deep deeper].include?(behavior)

        merge = options.transform_keys(&:to_s).merge('strategy' => 'unconstrained_deep')
        Bunraku::Bridge.call('hiera.merge', behavior == 'deep' ? [low, high] : [high, low], merge)
      end

      private

      def configured_merge
        (Config[:deep_merge_options] || {}).merge(behavior: Config[:merge_behavior])
      end
    end
  end
end
