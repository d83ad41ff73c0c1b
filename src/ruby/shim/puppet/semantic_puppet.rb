# frozen_string_literal: true

# Semantic versions and their ranges. Parsing and ordering are the other side's.
module SemanticPuppet
  # A value that is known by its text.
  class Textual
    attr_reader :to_s
    alias inspect to_s
    alias to_legacy to_s

    def self.parse(text)
      Puppet::Pops::Types::TypeParser.singleton.parse(self::KIND).create(text)
    rescue Puppet::ParseError => e
      raise self::ValidationFailure, e.message
    end

    def initialize(text)
      @to_s = text
    end

    def eql?(other)
      other.instance_of?(self.class) && other.to_s == to_s
    end

    def hash
      to_s.hash
    end

    def to_wire
      [:New, self.class::KIND, to_s]
    end
  end

  # A SemVer.
  class Version < Textual
    include Comparable

    KIND = 'SemVer'
    class ValidationFailure < ArgumentError; end

    attr_reader :major, :minor, :patch, :prerelease, :build

    def self.from_text(text)
      major, minor, patch, *labels = text.match(/\A(\d+)\.(\d+)\.(\d+)(?:-([^+]+))?(?:\+(.+))?\z/).captures
      new(major.to_i, minor.to_i, patch.to_i, *labels)
    end

    def self.valid?(text)
      parse(text)
      true
    rescue ValidationFailure
      false
    end

    def initialize(major, minor, patch, prerelease = nil, build = nil)
      super("#{major}.#{minor}.#{patch}#{"-#{prerelease}" if prerelease}#{"+#{build}" if build}")
      @major = major
      @minor = minor
      @patch = patch
      @prerelease = prerelease
      @build = build
    end

    def <=>(other)
      Bunraku::Bridge.call('value.compare', self, other) if other.is_a?(Version)
    end

    def next(part)
      kept = [major, minor, patch].first(%i[major minor patch].index(part) + 1)
      Version.new(*[*kept[0...-1], kept.last + 1, 0, 0].first(3))
    end

    def stable?
      prerelease.nil?
    end

    def to_stable
      Version.new(major, minor, patch, nil, build)
    end
  end

  # A SemVerRange.
  class VersionRange < Textual
    KIND = 'SemVerRange'
    ValidationFailure = ArgumentError

    alias == eql?

    def include?(version)
      Puppet::Pops::Types::TypeFactory.singleton.sem_ver(self).instance?(version)
    end
    alias cover? include?
    alias member? include?
    alias === include?
  end
end
